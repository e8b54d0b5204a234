//! What constraints share when they differ only in their variables.

use crate::shape::{add_roles, shape};
use crate::{Expr, Kind, Scratch, View};

/// A condition on the positions of a scope.
#[derive(Clone, Debug)]
pub struct Form {
    expr: Expr,
    arity: u32,
    size: u32,
    kind: Kind,
}

impl Form {
    pub(crate) fn new(expr: Expr, arity: usize) -> Self {
        let (mut size, mut known) = (0, true);
        expr.walk(&mut |part| {
            size += 1;
            known &= !matches!(part, Expr::Name(_));
        });
        let kind = if known { Kind::of(&expr) } else { Kind::Unknown };
        Self { expr, arity: arity as u32, size, kind }
    }

    /// The condition in normal form, in which `Expr::Var(i)` is position `i` of the scope.
    ///
    /// The last positions may not occur in it, as `y` does not in `x + 0y ≤ 3`.
    pub fn expr(&self) -> &Expr {
        &self.expr
    }

    /// The number of positions.
    pub fn arity(&self) -> usize {
        self.arity as usize
    }

    /// The number of terms in the condition: roughly the work of testing one tuple.
    pub fn size(&self) -> usize {
        self.size as usize
    }

    /// Its kind.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Whether the constraint allows `tuple`, which holds a value for each position.
    ///
    /// Overflow and division by zero disallow it. A constraint of unknown kind allows everything.
    #[inline]
    pub fn allows(&self, tuple: &[i64], scratch: &mut Scratch) -> bool {
        self.kind == Kind::Unknown
            || self.expr.evaluate(tuple, scratch).is_some_and(|value| value != 0)
    }

    /// A hash of the operators, constants and tables, which unlike the form's id does not depend
    /// on the order of constraints or of commutative operands.
    pub fn fingerprint(&self) -> u64 {
        shape(&self.expr)
    }

    /// A hash per position, equal where positions play the same part, as in `x ≠ y`.
    ///
    /// Roles of forms with different fingerprints differ.
    pub fn roles(&self) -> Vec<u64> {
        let mut roles = vec![0; self.arity()];
        add_roles(&self.expr, self.fingerprint(), &mut roles);
        roles
    }

    /// The constraint as a conjunction of parts that a propagator can work on; mostly just one.
    ///
    /// A constraint of unknown kind has none, nor has one that is plainly always true.
    pub fn views(&self) -> Vec<View<'_>> {
        let mut views = Vec::new();
        if self.kind != Kind::Unknown {
            View::collect(&self.expr, &mut views);
        }
        views
    }
}
