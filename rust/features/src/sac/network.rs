//! Propagation to a fixpoint, from which one assumption at a time is tried and taken back.

use std::collections::VecDeque;

use votary_model::{Expr, Model, Scratch};
use votary_simd::dispatch;

use super::filters::{avoid, reserve, tighten, unit};
use super::rows::Buffers;
use super::rules::{Part, Rule};
use super::store::{Outcome, Stop, Store};
use super::watchers::{Event, Watcher, Watchers};
use crate::cases::Cases;
use crate::lists::Lists;

/// A part of one constraint.
struct Propagator<'a> {
    part: &'a Part<'a>,
    /// For a table: the probe in which it last ran, and the number of values that it left.
    settled: (u64, u64),
    queued: bool,
}

/// How much a bounded sum may still grow, and the most that one term could add.
#[derive(Clone, Copy, Default)]
struct Slack {
    left: i64,
    widest: i64,
}

/// The constraints of an instance, over its store.
pub struct Network<'a> {
    pub store: Store<'a>,
    variables: Lists<u32>,
    propagators: Vec<Propagator<'a>>,
    /// One for each propagator. Most changes touch nothing else, so these lie close together.
    slacks: Vec<Slack>,
    watchers: Watchers,
    /// The costly propagators, which run only once the cheap ones have nothing left to do.
    queue: VecDeque<u32>,
    saved_slacks: Vec<(u32, i64)>,
    /// Counted from 1, and raised whenever domains grow back.
    probe: u64,
    buffers: Buffers,
    lonely: Vec<u64>,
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
                propagators.push(Propagator { part, settled: (0, 0), queued: false });
            }
        }
        let rules = propagators.iter().map(|propagator| &propagator.part.rule);
        let slacks = rules.clone().map(|rule| match rule {
            Rule::AtMost { terms, slack } => {
                Slack { left: *slack, widest: terms.first().map_or(0, |term| term.width) }
            }
            _ => Slack::default(),
        });
        Self {
            store: Store::new(model, budget),
            slacks: slacks.collect(),
            watchers: Watchers::new(model.n_variables(), rules.zip(variables.iter())),
            probe: 1,
            lonely: Vec::new(),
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
        for id in 0..self.propagators.len() {
            let (rule, variables) = (&self.propagators[id].part.rule, &self.variables[id]);
            match rule {
                Rule::Distinct { offsets, constants, except } => {
                    for &constant in constants {
                        reserve(constant, None, offsets, except, variables, &mut self.store)?;
                    }
                    (0..offsets.len()).try_for_each(|place| self.wake(id, place))?;
                }
                Rule::Matrix(_) => (0..2).try_for_each(|side| self.wake(id, side))?,
                _ => self.wake(id, 0)?,
            }
        }
        self.settle()
    }

    /// Whether assuming some ranks holds up, and how many variables it narrows, by step `limit`.
    pub fn probe(&mut self, variable: u32, (from, to): (u64, u64), limit: u64) -> (Outcome, usize) {
        let budget = std::mem::replace(&mut self.store.budget, limit);
        let outcome = self.store.narrow(variable, from, to).and_then(|()| self.propagate());
        self.store.budget = budget;
        self.store.work += 10;
        self.probe += 1;
        for id in self.queue.drain(..) {
            self.propagators[id as usize].queued = false;
        }
        for (id, slack) in self.saved_slacks.drain(..).rev() {
            self.slacks[id as usize].left = slack;
        }
        (outcome, self.store.roll_back(outcome.is_ok()))
    }

    /// Removes for good one rank, or a range at either end of the domain.
    pub fn refute(&mut self, variable: u32, from: u64, to: u64) -> Outcome {
        match self.store.bounds(variable) {
            _ if from == to => self.store.remove(variable, from)?,
            (low, high) if from == low => self.store.narrow(variable, to + 1, high)?,
            (low, _) => self.store.narrow(variable, low, from - 1)?,
        }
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
        let outcome = dispatch(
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

    /// Passes on a change to a variable, whose bounds were last `told`.
    #[inline(always)]
    fn tell(&mut self, variable: u32, told: (u64, u64), watchers: &Watchers) -> Outcome {
        self.store.spend(6)?;
        let (low, high) = self.store.bounds(variable);
        if low == high {
            if let value @ (0 | 1) = self.store.value(variable, low) {
                self.falsify(watchers.beside(2 * variable + 1 - value as u32))?;
            }
            for watcher in watchers.of(variable, Event::Assigned) {
                self.wake(watcher.propagator as usize, watcher.place as usize)?;
            }
        }
        for (event, from, to) in [(Event::Raised, told.0, low), (Event::Lowered, high, told.1)] {
            if from != to && !watchers.of(variable, event).is_empty() {
                let shift = self.store.value(variable, to) - self.store.value(variable, from);
                self.use_slack(watchers.of(variable, event), shift)?;
            }
        }
        let tables = watchers.of(variable, Event::Shrunk);
        if !tables.is_empty() {
            let size = self.store.size(variable) as i64;
            self.store.work += self.store.scanning(variable) as u64;
            for watcher in tables.iter().take_while(|watcher| size <= watcher.number) {
                self.wake(watcher.propagator as usize, watcher.place as usize)?;
            }
        }
        Ok(())
    }

    /// Propagates short clauses that have lost a literal, given their others.
    #[inline(always)]
    fn falsify(&mut self, clauses: &[[u32; 2]]) -> Outcome {
        for &[a, b] in clauses {
            let literals = [(a / 2, i64::from(a % 2)), (b / 2, i64::from(b % 2))];
            unit(literals.into_iter().take(if a == b { 1 } else { 2 }), &mut self.store)?;
        }
        self.store.spend(clauses.len())
    }

    /// Takes from the slack of `sums`, in which a variable's bound has moved by `shift`.
    #[inline(always)]
    fn use_slack(&mut self, sums: &[Watcher], shift: i64) -> Outcome {
        for &Watcher { propagator: id, number: factor, .. } in sums {
            let slack = &mut self.slacks[id as usize];
            self.saved_slacks.push((id, slack.left));
            slack.left -= factor * shift;
            if slack.left < 0 {
                return Err(Stop::Failed);
            } else if slack.left < slack.widest {
                self.enqueue(id as usize);
            }
        }
        self.store.spend(sums.len())
    }

    /// Runs a cheap propagator on a change at `place`, or queues a costly one.
    #[inline(always)]
    fn wake(&mut self, id: usize, place: usize) -> Outcome {
        self.store.work += 2;
        let (propagator, store) = (&self.propagators[id], &mut self.store);
        match &propagator.part.rule {
            Rule::Clause(values) => {
                return unit(self.variables[id].iter().copied().zip(values.iter().copied()), store);
            }
            Rule::Differs(factors, gap) => return avoid(factors, *gap, &self.variables[id], store),
            Rule::Matrix(matrix) => {
                return matrix.revise(place, &self.variables[id], store, &mut self.lonely);
            }
            Rule::Distinct { offsets, except, .. } => {
                let variables = &self.variables[id];
                let Some(value) = store.assigned(variables[place]) else { return Ok(()) };
                let item = value.checked_add(offsets[place]).ok_or(Stop::Failed)?;
                return reserve(item, Some(place), offsets, except, variables, store);
            }
            Rule::AtMost { .. } | Rule::Rows(_) | Rule::Check { .. } => {}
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
        let Propagator { part, settled, queued } = &mut self.propagators[id];
        let (part, variables, store) = (*part, &self.variables[id], &mut self.store);
        *queued = false;
        match &part.rule {
            Rule::AtMost { terms, .. } => tighten(terms, self.slacks[id].left, variables, store),
            Rule::Rows(rows) => {
                let known = (settled.0 == self.probe).then_some(settled.1);
                *settled = (self.probe, rows.filter(variables, known, store, &mut self.buffers)?);
                Ok(())
            }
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
