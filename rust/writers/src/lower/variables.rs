//! Variables, their domains, and sums as the operands of primitives.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use votary_model::{Domain, Expr, Relation, VarId};

use super::{Linear, Lowering, Obstacle, UNBOUNDED};
use crate::Refusal;
use crate::flat::{Allowed, Literal, Primitive, Switch, Test, View};
use crate::target::Feature;

/// The most values that are gone through one by one to work out a domain.
const MAX_LISTED: u64 = 1 << 12;

/// The most bits of a set variable whose value every solver can hold.
const MAX_SPELT_BITS: usize = 30;

impl Lowering<'_> {
    /// Declares the variables of the layout.
    pub(super) fn declare_shown(&mut self, named: bool) {
        let model = self.model;
        let distinct: Vec<_> = model.domains().iter().cloned().map(Arc::new).collect();
        let domains = model.variables().map(|var| distinct[model.domain_id(var).index()].clone());
        self.domains = domains.collect();
        self.domains.resize(self.layout.n_shown, Domain::boolean().into());
        for var in model.variables() {
            if model.domain(var).size() == 0 {
                self.domains[var.index()] = Domain::range(0, 0).into();
                self.emit(Primitive::Clause(Vec::new()));
            } else if let Some(bits) = self.layout.bits(var) {
                if named && bits.len() <= MAX_SPELT_BITS {
                    let is_spelt = self.equal(self.shown(var), var);
                    self.post(is_spelt);
                } else {
                    self.domains[var.index()] = Domain::range(0, 0).into();
                }
            }
        }
    }

    /// The value of one of the instance's variables.
    pub(super) fn shown(&self, var: VarId) -> Linear {
        let Some(bits) = self.layout.bits(var) else { return var.into() };
        bits.enumerate().map(|(place, bit)| Linear::from(bit) * (1 << place)).sum()
    }

    /// Holds the instance's variables to the target's integers, now that they are narrowest.
    pub(super) fn fit_domains(&mut self) -> Result<(), Refusal> {
        let unbounded = self.target.unbounded();
        for var in self.model.variables() {
            let (low, high) = self.range(var);
            if self.is_open(low.saturating_neg()) && high > -unbounded {
                self.restrict(var, &Domain::range(-unbounded, high));
            }
            if self.is_open(high) && low < unbounded {
                self.restrict(var, &Domain::range(low, unbounded));
            }
            let (low, high) = self.range(var);
            self.fit(low.into());
            self.fit(high.into());
            let model = self.model;
            self.check(|| format!("the variable {}", model.name(var)))?;
        }
        Ok(())
    }

    pub(super) fn range(&self, var: VarId) -> (i64, i64) {
        self.domains[var.index()].bounds().unwrap_or_default()
    }

    pub(super) fn bounds(&self, value: &Linear) -> (i128, i128) {
        let add = |(least, most): (i128, i128), &(factor, var): &(i128, VarId)| {
            let (low, high) = self.range(var);
            let (a, b) = (factor.saturating_mul(low.into()), factor.saturating_mul(high.into()));
            (least.saturating_add(a.min(b)), most.saturating_add(a.max(b)))
        };
        value.terms.iter().fold((value.constant, value.constant), add)
    }

    /// The bounds of a view, which fit since they did when it was made.
    pub(super) fn span(&self, view: View) -> (i64, i64) {
        if view.scale == 0 {
            return (view.offset, view.offset);
        }
        let (low, high) = self.range(view.var);
        let (a, b) = (image(view, low), image(view, high));
        (a.min(b), a.max(b))
    }

    /// The values that a view may take, or if those are many and far apart, a few more.
    pub(super) fn values(&self, view: View) -> Arc<Domain> {
        if view.scale == 0 {
            return Domain::range(view.offset, view.offset).into();
        }
        let domain = &self.domains[view.var.index()];
        if view.as_var().is_some() {
            return domain.clone();
        }
        if view.scale.unsigned_abs() > 1 && domain.size() <= MAX_LISTED {
            return Domain::from_values(domain.values().map(|value| image(view, value))).into();
        }
        let ends = domain.intervals().iter().map(|&(a, b)| (image(view, a), image(view, b)));
        Domain::from_intervals(ends.map(|(a, b)| (a.min(b), a.max(b)))).into()
    }

    /// The values that any of `views` may take.
    pub(super) fn union(&self, views: impl IntoIterator<Item = View>) -> Domain {
        let mut intervals = Vec::new();
        for view in views {
            match view.as_const() {
                Some(value) => intervals.push((value, value)),
                None => intervals.extend(self.values(view).intervals()),
            }
        }
        Domain::from_intervals(intervals)
    }

    /// Narrows a domain for good.
    pub(super) fn restrict(&mut self, var: VarId, allowed: &Domain) {
        let narrowed = self.domains[var.index()].intersection(allowed);
        if narrowed.size() == 0 {
            self.emit(Primitive::Clause(Vec::new()));
        } else {
            self.domains[var.index()] = narrowed.into();
        }
    }

    /// The same sum, with one term for each variable that is not fixed, in their order.
    pub(super) fn tidy(&self, mut value: Linear) -> Linear {
        value.terms.sort_unstable_by_key(|term| term.1);
        value.terms.dedup_by(|next, kept| {
            if next.1 == kept.1 {
                kept.0 = kept.0.saturating_add(next.0);
            }
            next.1 == kept.1
        });
        value.terms.retain(|&(factor, var)| {
            let (low, high) = self.range(var);
            if low == high {
                value.constant = value.constant.saturating_add(factor.saturating_mul(low.into()));
            }
            low != high && factor != 0
        });
        value
    }

    /// A number in 64 bits.
    pub(super) fn narrow(&mut self, number: i128) -> i64 {
        number.try_into().unwrap_or_else(|_| {
            self.give_up(Obstacle::Magnitude);
            1
        })
    }

    pub(super) fn narrow_terms(&mut self, value: &Linear) -> Vec<(i64, VarId)> {
        value.terms.iter().map(|&(factor, var)| (self.fit(factor), var)).collect()
    }

    /// A number that is to be written.
    pub(super) fn fit(&mut self, number: i128) -> i64 {
        if number.unsigned_abs() > self.target.largest() as u128 {
            self.give_up(Obstacle::Magnitude);
            return 1;
        }
        number as i64
    }

    /// The range of a new variable. What comes of unbounded variables is as unbounded as they are.
    pub(super) fn interval(&mut self, mut low: i128, mut high: i128) -> Domain {
        let unbounded = i128::from(self.target.unbounded());
        if (low < -unbounded || high > unbounded) && self.has_unbounded_operand() {
            (low, high) = (low.max(-unbounded).min(high), high.min(unbounded).max(low));
        }
        let (low, high) = (self.narrow(low), self.narrow(high));
        Domain::range(low.min(high), high)
    }

    fn has_unbounded_operand(&self) -> bool {
        let bounds = self.scope.iter().filter_map(|&var| self.model.domain(var).bounds());
        bounds.into_iter().any(|(low, high)| low == -UNBOUNDED || high == UNBOUNDED)
    }

    /// A new variable. `domain` is not empty.
    pub(super) fn fresh(&mut self, mut domain: Domain) -> VarId {
        let (low, high) = domain.bounds().unwrap_or_default();
        let range = self.interval(low.into(), high.into());
        if range.bounds() != domain.bounds() {
            let inside = domain.intersection(&range);
            domain = if inside.size() > 0 { inside } else { range };
        }
        let (low, high) = domain.bounds().unwrap_or_default();
        self.fit(low.into());
        self.fit(high.into());
        self.domains.push(domain.into());
        VarId(self.domains.len() as u32 - 1)
    }

    pub(super) fn fresh_literal(&mut self) -> Literal {
        self.fresh(Domain::boolean()).into()
    }

    /// A sum as a view, by a new variable if it has several terms.
    pub(super) fn view(&mut self, value: impl Into<Linear>) -> View {
        let value = self.tidy(value.into());
        let (low, high) = self.bounds(&value);
        let fits = [low, high, value.constant].iter().all(|&end| i64::try_from(end).is_ok());
        match value.terms[..] {
            [] => self.narrow(value.constant).into(),
            [(scale, var)] if fits => {
                View { var, scale: self.narrow(scale), offset: value.constant as i64 }
            }
            _ => self.variable(value).into(),
        }
    }

    pub(super) fn view_of(&mut self, expr: &Expr) -> View {
        let value = self.value(expr);
        self.view(value)
    }

    pub(super) fn views(&mut self, exprs: &[Expr]) -> Vec<View> {
        exprs.iter().map(|expr| self.view_of(expr)).collect()
    }

    /// A variable that equals a sum.
    pub(super) fn variable(&mut self, value: impl Into<Linear>) -> VarId {
        let value = self.tidy(value.into());
        if let ([(1, var)], 0) = (&value.terms[..], value.constant) {
            return *var;
        }
        if let Some(&var) = self.shared.sums.get(&value) {
            return var;
        }
        let var = self.copy(value.clone());
        self.shared.sums.insert(value, var);
        var
    }

    /// A new variable that equals a tidy sum.
    pub(super) fn copy(&mut self, value: Linear) -> VarId {
        let (low, high) = self.bounds(&value);
        let mut domain = self.interval(low, high);
        let (mut terms, bound) = (self.narrow_terms(&value), self.fit(-value.constant));
        if let [(scale, var)] = terms[..]
            && domain.bounds().is_some_and(|ends| (ends.0.into(), ends.1.into()) == (low, high))
        {
            domain = Arc::unwrap_or_clone(self.values(View { var, scale, offset: -bound }));
        }
        let var = self.fresh(domain);
        if !terms.is_empty() {
            terms.push((-1, var));
            let allowed = Allowed::Compared(Relation::Equal, bound);
            self.emit(Primitive::Linear(Switch::If(Vec::new()), Test { terms, allowed }));
        }
        var
    }

    /// A sum in the form that the target's primitives take.
    pub(super) fn operand(&mut self, value: impl Into<Linear>) -> View {
        let value = self.tidy(value.into());
        if !(value.terms.is_empty() || self.has(Feature::Views)) {
            return self.variable(value).into();
        }
        let view = self.view(value);
        let (low, high) = self.span(view);
        self.fit(low.into());
        self.fit(high.into());
        view
    }

    /// Each of `views` plus `shift`, as operands of a global constraint.
    ///
    /// Propagators that work on variables often count on their being distinct, so repeats are
    /// copied.
    pub(super) fn operands(&mut self, views: &[View], shift: i64) -> Vec<View> {
        let mut operands: Vec<_> = views.iter().map(|&view| self.operand(view + shift)).collect();
        if !self.has(Feature::Views) {
            self.copy_repeats(&mut operands);
        }
        operands
    }

    pub(super) fn copy_repeats(&mut self, operands: &mut [View]) {
        let mut seen = FxHashSet::default();
        for operand in operands {
            if operand.scale != 0 && !seen.insert(operand.var) {
                *operand = self.copy(self.tidy((*operand).into())).into();
            }
        }
    }
}

/// The view's value when its variable has `value`.
fn image(view: View, value: i64) -> i64 {
    value.wrapping_mul(view.scale).wrapping_add(view.offset)
}
