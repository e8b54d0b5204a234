//! Propagation to a fixpoint, from which one assumption at a time is tried and taken back.

use std::collections::VecDeque;

use votary_model::{Expr, Model, Scratch};

use super::filters::{avoid, reserve, tighten, unit};
use super::relations::Buffers;
use super::rules::{Part, Rule};
use super::store::{Outcome, Stop, Store};
use crate::cases::Cases;
use crate::cpu::tuned;
use crate::lists::Lists;

/// What a propagator waits for in one of its variables.
#[derive(Clone, Copy)]
enum Event {
    Raised,
    Lowered,
    Assigned,
    Changed,
}

const EVENTS: usize = 4;

/// Twice a Boolean variable, plus its value.
type Literal = u32;

/// A part of one constraint.
struct Propagator<'a> {
    part: &'a Part<'a>,
    /// For a bounded sum: the bound less the least sum, and the most that one term could add.
    slack: i64,
    widest: i64,
    queued: bool,
}

/// The constraints of an instance, over its store.
pub struct Network<'a> {
    pub store: Store<'a>,
    variables: Lists<u32>,
    /// For each variable and event: a propagator, and the variable's place in it.
    watchers: Lists<(u32, u32)>,
    propagators: Vec<Propagator<'a>>,
    /// Under each literal, the others of its clauses of two or three, which are most of all clauses.
    short_clauses: Lists<[Literal; 2]>,
    /// The costly propagators, which run only once the cheap ones have nothing left to do.
    queue: VecDeque<u32>,
    saved_slacks: Vec<(u32, i64)>,
    buffers: Buffers,
    tuple: Vec<i64>,
    scratch: Scratch,
}

impl<'a> Network<'a> {
    /// `parts` has an entry for each of the distinct `cases`.
    pub fn new(model: &'a Model, cases: &Cases, parts: &'a [Vec<Part<'a>>], budget: u64) -> Self {
        let mut variables = Lists::with_capacity(model.n_constraints(), model.total_arity());
        let mut propagators = Vec::with_capacity(model.n_constraints());
        for (constraint, &case) in model.constraints().zip(&cases.case_of) {
            for part in &parts[case as usize] {
                variables.push(part.positions.iter().map(|&at| model.scope(constraint)[at].0));
                propagators.push(Propagator { part, slack: 0, widest: 0, queued: false });
            }
        }
        let watches = variables.iter().zip(&propagators).zip(0..).flat_map(|((scope, it), id)| {
            let watched = if short_clause(&it.part.rule, scope).is_some() { &[] } else { scope };
            watched.iter().enumerate().map(move |(place, &variable)| {
                let event = event(&it.part.rule, place);
                (variable as usize * EVENTS + event as usize, (id, place as u32))
            })
        });
        let clauses = variables.iter().zip(&propagators);
        let clauses = clauses
            .filter_map(|(scope, it)| Some((short_clause(&it.part.rule, scope)?, scope.len())));
        let others = clauses.flat_map(|([a, b, c], length)| {
            let rests =
                if length == 2 { [[b, b], [a, a], [a, a]] } else { [[b, c], [a, c], [a, b]] };
            [a, b, c].map(|literal| literal as usize).into_iter().zip(rests).take(length)
        });
        Self {
            store: Store::new(model, budget),
            short_clauses: Lists::grouped(2 * model.n_variables(), others),
            watchers: Lists::grouped(model.n_variables() * EVENTS, watches),
            tuple: vec![0; model.forms().iter().map(|form| form.arity()).max().unwrap_or(0)],
            queue: VecDeque::new(),
            saved_slacks: Vec::new(),
            buffers: Buffers::default(),
            scratch: Scratch::default(),
            variables,
            propagators,
        }
    }

    /// Runs every propagator, and then on to the first fixpoint.
    pub fn start(&mut self) -> Outcome {
        // Slacks are set while all domains are as declared, since every change is told later.
        for (propagator, variables) in self.propagators.iter_mut().zip(self.variables.iter()) {
            let Rule::AtMost(factors, bound) = &propagator.part.rule else { continue };
            propagator.slack = *bound;
            for (factor, &variable) in factors.iter().zip(variables) {
                let (least, most) = self.store.extremes(variable);
                propagator.slack -= (factor * least).min(factor * most);
                propagator.widest = propagator.widest.max(factor.abs() * (most - least));
            }
        }
        for id in 0..self.propagators.len() {
            let (rule, variables) = (&self.propagators[id].part.rule, &self.variables[id]);
            match rule {
                Rule::Distinct { offsets, constants, except } => {
                    for &constant in constants {
                        reserve(constant, None, offsets, except, variables, &mut self.store)?;
                    }
                    (0..offsets.len()).try_for_each(|place| self.wake(id, place, 0))?;
                }
                Rule::Matrix(_) => (0..2).try_for_each(|side| self.wake(id, side, 0))?,
                Rule::AtMost(..) => self.enqueue(id),
                _ => self.wake(id, 0, 0)?,
            }
        }
        self.settle()
    }

    /// Whether assuming a literal holds up, and how many variables it narrows.
    pub fn probe(&mut self, variable: u32, rank: u64) -> (Outcome, usize) {
        let outcome = self.store.narrow(variable, rank, rank).and_then(|()| self.propagate());
        for id in self.queue.drain(..) {
            self.propagators[id as usize].queued = false;
        }
        for (id, slack) in self.saved_slacks.drain(..).rev() {
            self.propagators[id as usize].slack = slack;
        }
        (outcome, self.store.roll_back(outcome.is_ok()))
    }

    /// Removes a literal for good.
    pub fn refute(&mut self, variable: u32, rank: u64) -> Outcome {
        self.store.remove(variable, rank)?;
        self.settle()
    }

    fn settle(&mut self) -> Outcome {
        self.propagate()?;
        self.store.commit();
        self.saved_slacks.clear();
        Ok(())
    }

    fn propagate(&mut self) -> Outcome {
        let watchers = std::mem::take(&mut self.watchers);
        let outcome = tuned(
            #[inline(always)]
            || loop {
                if let Some((variable, told)) = self.store.next_changed() {
                    self.tell(variable, told, &watchers)?;
                } else if let Some(id) = self.queue.pop_front() {
                    self.filter(id as usize)?;
                } else {
                    return Ok(());
                }
            },
        );
        self.watchers = watchers;
        outcome
    }

    #[inline(always)]
    fn tell(&mut self, variable: u32, told: (u64, u64), watchers: &Lists<(u32, u32)>) -> Outcome {
        let (low, high) = self.store.bounds(variable);
        let distance =
            |a, b| self.store.value(variable, a).wrapping_sub(self.store.value(variable, b));
        let events = [
            (low != told.0).then(|| distance(low, told.0)),
            (high != told.1).then(|| distance(high, told.1)),
            (low == high).then_some(0),
            Some(0),
        ];
        self.store.spend(10)?;
        if let Some(value @ (0 | 1)) = self.store.assigned(variable) {
            let clauses = &self.short_clauses[2 * variable as usize + 1 - value as usize];
            self.store.spend(3 * clauses.len())?;
            for &[a, b] in clauses {
                let literals = [(a / 2, i64::from(a % 2)), (b / 2, i64::from(b % 2))];
                unit(literals.into_iter().take(if a == b { 1 } else { 2 }), &mut self.store)?;
            }
        }
        for (event, shift) in events.into_iter().enumerate() {
            let Some(shift) = shift else { continue };
            let watchers = &watchers[variable as usize * EVENTS + event];
            self.store.spend(2 * watchers.len())?;
            for &(id, place) in watchers {
                self.wake(id as usize, place as usize, shift)?;
            }
        }
        Ok(())
    }

    /// Reacts to an event at `place`. For a sum, `shift` is how far that variable's bound moved.
    #[inline(always)]
    fn wake(&mut self, id: usize, place: usize, shift: i64) -> Outcome {
        let (propagator, store) = (&mut self.propagators[id], &mut self.store);
        match &propagator.part.rule {
            Rule::Clause(values) => {
                return unit(self.variables[id].iter().copied().zip(values.iter().copied()), store);
            }
            Rule::Differs(factors, gap) => return avoid(factors, *gap, &self.variables[id], store),
            Rule::Matrix(matrix) => {
                return matrix.revise(place, &self.variables[id], store, &mut self.buffers);
            }
            Rule::Distinct { offsets, except, .. } => {
                let variables = &self.variables[id];
                let Some(value) = store.assigned(variables[place]) else { return Ok(()) };
                let item = value.checked_add(offsets[place]).ok_or(Stop::Failed)?;
                return reserve(item, Some(place), offsets, except, variables, store);
            }
            Rule::AtMost(factors, _) => {
                self.saved_slacks.push((id as u32, propagator.slack));
                propagator.slack -= factors[place] * shift;
                if propagator.slack >= propagator.widest {
                    return Ok(());
                }
            }
            Rule::Rows(_) | Rule::Check { .. } => {}
        }
        self.enqueue(id);
        Ok(())
    }

    #[inline(always)]
    fn enqueue(&mut self, id: usize) {
        if !std::mem::replace(&mut self.propagators[id].queued, true) {
            self.queue.push_back(id as u32);
        }
    }

    #[inline(always)]
    fn filter(&mut self, id: usize) -> Outcome {
        self.propagators[id].queued = false;
        let (Propagator { part, slack, .. }, variables) =
            (&self.propagators[id], &self.variables[id]);
        match &part.rule {
            Rule::AtMost(factors, _) => tighten(factors, *slack, variables, &mut self.store),
            Rule::Rows(rows) => rows.filter(variables, &mut self.store, &mut self.buffers),
            Rule::Check { condition, cost } => self.check(id, condition, *cost),
            _ => Ok(()),
        }
    }

    /// Tests each value of the one undecided variable, or the tuple if there is none.
    fn check(&mut self, id: usize, condition: &Expr, cost: usize) -> Outcome {
        let (store, mut open) = (&mut self.store, None);
        for (&position, &variable) in
            self.propagators[id].part.positions.iter().zip(&self.variables[id])
        {
            store.spend(1)?;
            match store.assigned(variable) {
                Some(value) => self.tuple[position] = value,
                None if open.is_none() && store.is_listed(variable) => {
                    open = Some((position, variable))
                }
                None => return Ok(()),
            }
        }
        let mut holds = |tuple: &[i64], store: &mut Store| {
            store.spend(cost)?;
            Ok(condition.evaluate(tuple, &mut self.scratch).is_some_and(|value| value != 0))
        };
        let Some((position, variable)) = open else {
            return if holds(&self.tuple, store)? { Ok(()) } else { Err(Stop::Failed) };
        };
        let mut rank = store.bounds(variable).0;
        while rank <= store.bounds(variable).1 {
            rank = store.next(variable, rank);
            self.tuple[position] = store.value(variable, rank);
            if !holds(&self.tuple, store)? {
                store.remove(variable, rank)?;
            }
            rank += 1;
        }
        Ok(())
    }
}

/// The literals of a clause of two or three; of two, the last comes twice.
fn short_clause(rule: &Rule, variables: &[u32]) -> Option<[Literal; 3]> {
    let Rule::Clause(values) = rule else { return None };
    let literal = |place: usize| 2 * variables[place] + values[place] as u32;
    matches!(values.len(), 2 | 3).then(|| [0, 1, values.len() - 1].map(literal))
}

fn event(rule: &Rule, place: usize) -> Event {
    match rule {
        Rule::Clause(values) if values[place] == 0 => Event::Raised,
        Rule::AtMost(factors, _) if factors[place] > 0 => Event::Raised,
        Rule::Clause(_) | Rule::AtMost(..) => Event::Lowered,
        Rule::Differs(..) | Rule::Distinct { .. } | Rule::Check { .. } => Event::Assigned,
        Rule::Matrix(_) | Rule::Rows(_) => Event::Changed,
    }
}
