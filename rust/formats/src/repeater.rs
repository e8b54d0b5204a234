//! Remembers what a template gave, so that most rows of a group skip parsing and normalising.

use rustc_hash::FxHashMap;
use votary_model::{Builder, ConstraintId, Expr, FormId, VarId};

use crate::error::Result;

/// Past this many patterns the rows hardly repeat, and remembering more only costs memory.
const MAX_PATTERNS: usize = 1 << 16;

/// What a row must share with another to give the same forms.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Argument {
    Const(i64),
    Var { first_at: u32, boolean: bool },
}

#[derive(Clone, Copy)]
enum Source {
    Argument(u32),
    Fixed(VarId),
}

type Outcome = Box<[(FormId, Box<[Source]>)]>;

/// The memory of one template.
#[derive(Default)]
pub(crate) struct Template {
    outcomes: FxHashMap<Box<[Argument]>, Outcome>,
    /// The variables that the template names itself.
    pub fixed: Vec<VarId>,
}

#[derive(Default)]
pub(crate) struct Repeater {
    /// The last row's pattern, if it may be remembered.
    pattern: Vec<Argument>,
    /// For each variable, the last row that held it, and where it first did.
    seen: Vec<(u64, u32)>,
    row: u64,
}

impl Repeater {
    /// Adds the constraints for `arguments` if a like row has been recorded.
    pub fn replay(
        &mut self,
        template: &Template,
        arguments: &[Expr],
        builder: &mut Builder,
    ) -> Result<bool> {
        self.row += 1;
        self.seen.resize(builder.model().n_variables(), (0, 0));
        self.pattern.clear();
        for (at, argument) in (0..).zip(arguments) {
            self.pattern.push(match *argument {
                Expr::Const(value) => Argument::Const(value),
                Expr::Var(var) => {
                    let seen = &mut self.seen[var.index()];
                    if seen.0 != self.row {
                        *seen = (self.row, at);
                    }
                    Argument::Var {
                        first_at: seen.1,
                        boolean: builder.model().domain(var).is_boolean(),
                    }
                }
                _ => return Ok(false),
            });
        }
        let outcome = template.outcomes.get(self.pattern.as_slice());
        let Some(outcome) = outcome.filter(|_| !self.clashes(template)) else { return Ok(false) };
        for (form, sources) in outcome {
            let scope = sources.iter().filter_map(|source| match *source {
                Source::Argument(at) => arguments[at as usize].as_var(),
                Source::Fixed(var) => Some(var),
            });
            builder.repeat(*form, scope)?;
        }
        Ok(true)
    }

    /// Records that the row that could not be replayed gave the constraints from `first` on.
    pub fn record(
        &self,
        template: &mut Template,
        arguments: &[Expr],
        builder: &Builder,
        first: usize,
    ) {
        let plain = self.pattern.len() == arguments.len();
        if !plain || self.clashes(template) || template.outcomes.len() == MAX_PATTERNS {
            return;
        }
        let model = builder.model();
        let source = |&var: &VarId| self.place(var).map_or(Source::Fixed(var), Source::Argument);
        let added =
            (first..model.n_constraints()).map(|constraint| ConstraintId(constraint as u32));
        let outcome = added
            .map(|added| (model.form_of(added), model.scope(added).iter().map(source).collect()));
        template.outcomes.insert(self.pattern.as_slice().into(), outcome.collect());
    }

    fn place(&self, var: VarId) -> Option<u32> {
        let (row, at) = self.seen[var.index()];
        (row == self.row).then_some(at)
    }

    /// Whether the row holds a variable that the template names too, which changes the form.
    fn clashes(&self, template: &Template) -> bool {
        template.fixed.iter().any(|&var| self.place(var).is_some())
    }
}
