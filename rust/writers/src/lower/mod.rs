//! Lowers a model to the primitive constraints that a target has.
//!
//! A number becomes a [`Linear`] and a condition a [`Formula`], both over variables that are
//! defined by primitives which always have a solution. Where an expression may be undefined, as by
//! a division by zero, it gets some value anyway, and a *guard*: a formula that is false just then.
//! Guards are constraints, unless an operator around them can do without that value.
//!
//! A global constraint that must hold outright is kept whole if the target has it. Anywhere else
//! it is decomposed into a formula, which may be negated or reified.

mod arithmetic;
mod conditions;
mod counting;
mod formula;
mod linear;
mod posting;
mod routing;
mod scheduling;
mod sequences;
mod tables;
mod unbounded;
mod variables;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use votary_formats::Instance;
use votary_model::{Domain, Expr, Model, Op, VarId};

use self::formula::Formula;
use self::linear::Linear;
pub use self::unbounded::is_at_invented_bound;
use crate::flat::{Automaton, Flat, Function, Literal, Primitive, Test, View};
use crate::layout::Layout;
use crate::target::Feature;
use crate::{Refusal, Target};

/// The most terms that decompositions may add.
const MAX_ADDED_TERMS: u64 = 10_000_000;

/// The memory that an added term may take until the text is written. Some take a fifth of it.
const BYTES_PER_TERM: u64 = 1000;

/// The bound that readers give to an integer that has none.
const UNBOUNDED: i64 = i32::MAX as i64;

/// Enough for the deepest nesting that a model may have.
const STACK_BYTES: usize = 64 << 20;

/// Why the constraint under way cannot be lowered.
enum Obstacle {
    Unknown(Arc<str>),
    Magnitude,
    Size,
    Memory,
}

struct Lowering<'a> {
    model: &'a Model,
    target: Target,
    /// The bound that stands for none.
    open: i64,
    layout: Layout,
    domains: Vec<Arc<Domain>>,
    primitives: Vec<Primitive>,
    /// The variable at each position of the constraint under way.
    scope: &'a [VarId],
    /// The guards that an enclosing operator has asked for. Without one they are posted at once.
    guards: Option<Vec<Formula>>,
    /// Lowering goes on with some value after the first, until the constraint ends.
    obstacle: Option<Obstacle>,
    added_terms: u64,
    memory: u64,
    shared: Shared,
}

/// What has been defined, so that a subexpression that comes again is not defined again.
#[derive(Default)]
struct Shared {
    sums: FxHashMap<Linear, VarId>,
    functions: FxHashMap<(Function, Arc<[View]>), View>,
    choices: FxHashMap<(Literal, View, View), View>,
    /// The literals that are true exactly if a test holds, and those that only imply one.
    equivalents: FxHashMap<Test, Literal>,
    enforcers: FxHashMap<Test, Literal>,
    disjunctions: FxHashMap<Vec<Literal>, Literal>,
    supports: tables::Supports,
    automata: FxHashMap<sequences::AutomatonKey, Option<(Arc<Automaton>, i64)>>,
}

/// Lowers `instance`, or names the first part of it that `target` cannot take.
///
/// If `named`, a small set variable keeps its own value beside its bits.
pub fn lower(
    instance: &Instance,
    target: Target,
    named: bool,
    memory: u64,
) -> Result<Flat, Refusal> {
    let model = instance.model();
    let everything: Vec<_> = model.variables().collect();
    stacker::grow(STACK_BYTES, || {
        let mut lowering = Lowering::new(instance, target, memory);
        lowering.declare_shown(named);
        lowering.widen_unbounded(instance);
        // Constraints on one variable narrow its domain, which the others then gain from.
        for unary in [true, false] {
            for constraint in model.constraints() {
                lowering.scope = model.scope(constraint);
                if (lowering.scope.len() == 1) == unary {
                    let form = model.form(model.form_of(constraint));
                    lowering.require(form.expr());
                    let number = constraint.index() + 1;
                    lowering.check(|| format!("constraint {number} ({})", form.kind().name()))?;
                }
            }
        }
        lowering.scope = &everything;
        let objective = lowering.objective();
        lowering.check(|| "the objective".into())?;
        let searched = model.strategies().iter().map(|strategy| lowering.searched(&strategy.items));
        let searched = searched.collect();
        lowering.check(|| "the search annotation".into())?;
        lowering.fit_domains()?;
        let Lowering { layout, domains, primitives, .. } = lowering;
        Ok(Flat { target, layout, domains, primitives, objective, searched })
    })
}

impl<'a> Lowering<'a> {
    fn new(instance: &'a Instance, target: Target, memory: u64) -> Self {
        Self {
            model: instance.model(),
            target,
            open: UNBOUNDED,
            layout: Layout::of(instance),
            domains: Vec::new(),
            primitives: Vec::new(),
            scope: &[],
            guards: None,
            obstacle: None,
            added_terms: 0,
            memory,
            shared: Shared::default(),
        }
    }

    fn has(&self, feature: Feature) -> bool {
        self.target.has(feature)
    }

    fn emit(&mut self, primitive: Primitive) {
        self.primitives.push(primitive);
    }

    fn give_up(&mut self, obstacle: Obstacle) {
        self.obstacle.get_or_insert(obstacle);
    }

    /// Whether there is room for a decomposition of about `rows · columns` terms.
    fn affords(&mut self, rows: usize, columns: usize) -> bool {
        let terms = (rows as u64).saturating_mul(columns as u64);
        self.added_terms = self.added_terms.saturating_add(terms);
        if self.added_terms > MAX_ADDED_TERMS {
            self.give_up(Obstacle::Size);
        } else if self.added_terms * BYTES_PER_TERM > self.memory {
            self.give_up(Obstacle::Memory);
        }
        self.obstacle.is_none()
    }

    fn check(&mut self, part: impl FnOnce() -> String) -> Result<(), Refusal> {
        let is_for_memory = matches!(self.obstacle, Some(Obstacle::Memory));
        let reason = match self.obstacle.take() {
            None => return Ok(()),
            Some(Obstacle::Unknown(name)) => format!("the meaning of {name} is not known"),
            Some(Obstacle::Magnitude) => {
                format!("its numbers may pass the limit of {}", self.target.largest())
            }
            Some(Obstacle::Size) => {
                format!("spelt out, the model passes the limit of {MAX_ADDED_TERMS} terms")
            }
            Some(Obstacle::Memory) => {
                format!("spelt out, the model needs more than {} MB", self.memory >> 20)
            }
        };
        Err(Refusal { target: self.target, part: part(), reason, is_for_memory })
    }

    /// Notes that the expression under way is defined only where `guard` holds.
    fn guard(&mut self, guard: Formula) {
        match &mut self.guards {
            Some(guards) => guards.push(guard),
            None => self.post(guard),
        }
    }

    /// The result of `lower`, and the formula for where it is defined, which is left to the caller.
    fn guarded<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (T, Formula) {
        let outer = self.guards.replace(Vec::new());
        let result = lower(self);
        let guards = std::mem::replace(&mut self.guards, outer);
        (result, Formula::all(guards.into_iter().flatten()))
    }

    fn objective(&mut self) -> (Vec<(i64, VarId)>, i64) {
        let Some(objective) = self.model.objective() else { return Default::default() };
        if objective.real_terms.is_some() && self.target == Target::CpSat {
            return Default::default();
        }
        let value = self.value(&objective.expr);
        let value =
            if self.has(Feature::Views) { self.tidy(value) } else { self.variable(value).into() };
        (self.narrow_terms(&value), self.narrow(value.constant))
    }

    fn searched(&mut self, items: &[Expr]) -> Vec<View> {
        let mut views = Vec::new();
        for item in items {
            match item.as_var().and_then(|var| self.layout.bits(var)) {
                Some(bits) => views.extend(bits.map(View::from)),
                None => {
                    let value = self.guarded(|lowering| lowering.value(item)).0;
                    views.push(self.operand(value));
                }
            }
        }
        views.retain(|view| view.as_const().is_none());
        views
    }
}

/// The members of an operand of a global constraint.
fn members(collection: &Expr) -> &[Expr] {
    match collection {
        Expr::Call(Op::List | Op::Bag, members) => members,
        single => std::slice::from_ref(single),
    }
}

fn is_set(flag: &Expr) -> bool {
    flag.as_const() != Some(0)
}

/// Each two of `items`, the earlier first.
fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    let with_later = |(at, item)| items[at + 1..].iter().map(move |later| (item, later));
    items.iter().enumerate().flat_map(with_later)
}
