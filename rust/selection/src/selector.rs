//! The fitted default selector, and its stored form.

use std::io::Read;

use borsh::{BorshDeserialize, BorshSerialize};

use crate::error::require;
use crate::matrix::Matrix;
use crate::members::{MEMBERS, Members};
use crate::memory::remembered;
use crate::scale::Scale;
use crate::schedule::{Scheduler, Slice, Timing};
use crate::targets::Targets;
use crate::trust::{Setting, Trust};
use crate::{Measure, Result, Vote};

/// The first byte of a stored selector. Stored structs may change only with a new version.
/// Version 2 added the trust, after all that version 1 holds. Version 3 compresses the rest.
const FORMAT: u8 = 3;

/// Bounds the memory that damaged bytes can claim: this much, and this many times their length.
const FREE_BYTES: u64 = 64 << 20;
const MOST_EXPANSION: u64 = 1000;

/// Picks and schedules algorithms from an instance's attributes, where NaN means not measured.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct Selector {
    /// Those that it remembers.
    n_instances: u32,
    n_attributes: u32,
    n_algorithms: u32,
    single_best: u32,
    /// Absent if there is nothing to learn from.
    panel: Option<(Scale, Members)>,
    /// Absent if the pick gets all the time, as under a quality measure.
    scheduler: Option<Scheduler>,
    /// Absent if the vote always counts in full.
    #[borsh(skip)]
    trust: Option<Trust>,
}

/// An instance as the members see it.
struct Sighting<'a> {
    members: &'a Members,
    codes: Vec<u8>,
    distances: Vec<f32>,
    trust: f32,
}

impl Selector {
    /// Learns from instances that some algorithm answers. The scores are in cutoffs if
    /// there is a `timing`, and otherwise any measure of which less is better.
    pub fn fit(
        attributes: &Matrix<f64>,
        scores: &Matrix<f64>,
        single_best: usize,
        timing: Option<Timing>,
        seed: u64,
    ) -> Result<Self> {
        check_tables(attributes, scores)?;
        require(single_best < scores.width(), "the single best is not an algorithm")?;
        let height = scores.height();
        let is_whole = timing.is_none_or(|x| [x.measuring.len(), x.unaided.len()] == [height; 2]);
        require(is_whole, "every instance needs its timing")?;
        let fit_panel = || {
            let (scale, codes) = Scale::fit(attributes);
            let targets = match timing {
                Some(timing) => Targets::new(&codes, &timing.charge(scores), Measure::Time),
                None => Targets::new(&codes, scores, Measure::Quality),
            };
            Result::Ok((scale, Members::fit(&codes, targets, seed)?))
        };
        Ok(Self {
            n_instances: remembered(height).len() as u32,
            n_attributes: attributes.width() as u32,
            n_algorithms: scores.width() as u32,
            single_best: single_best as u32,
            panel: (!attributes.values().is_empty()).then(fit_panel).transpose()?,
            scheduler: timing.map(|timing| Scheduler::fit(scores, timing)),
            trust: None,
        })
    }

    /// The same selector, having learned how far to trust its vote from the tables that it was
    /// fitted to.
    pub fn with_trust(
        &self,
        attributes: &Matrix<f64>,
        (scores, measure): (&Matrix<f64>, Measure),
        setting: Setting,
        seed: u64,
    ) -> Result<Self> {
        check_tables(attributes, scores)?;
        let height = setting.families.len();
        let is_same = attributes.is(height, self.n_attributes())
            && remembered(height).len() == self.n_instances as usize;
        require(is_same, "these are not the tables that the selector was fitted to")?;
        require(setting.fallback < self.n_algorithms(), "the fallback is not an algorithm")?;
        let fit = |(scale, members): &(Scale, Members)| {
            let codes = scale.encode_all(attributes);
            Trust::fit(members, (attributes, &codes), (scores, measure), setting, seed)
        };
        Ok(Self { trust: self.panel.as_ref().map(fit).transpose()?, ..self.clone() })
    }

    /// The number of attributes that it takes.
    pub fn n_attributes(&self) -> usize {
        self.n_attributes as usize
    }

    /// The number of algorithms that it chooses among.
    pub fn n_algorithms(&self) -> usize {
        self.n_algorithms as usize
    }

    /// The members' vote on an instance.
    pub fn vote(&self, attributes: &[f64]) -> Result<Vote> {
        let single_best = self.single_best as usize;
        Ok(match self.sight(attributes)? {
            Some(Sighting { members, codes, distances, trust }) => {
                Vote::count(&members.predict(&codes, &distances), self.fallback(trust), trust)
            }
            None => Vote {
                pick: single_best,
                losses: (0..self.n_algorithms()).map(|x| f32::from(x != single_best)).collect(),
                member_picks: vec![single_best; MEMBERS.len()],
            },
        })
    }

    /// The runs to make before measuring.
    pub fn presolve(&self) -> &[Slice] {
        self.scheduler.as_ref().map_or(&[], |scheduler| &scheduler.presolve)
    }

    /// The runs to make after measuring. They add up to `time_left`, in cutoffs, or else to all
    /// that the presolver leaves.
    pub fn schedule(&self, attributes: &[f64], time_left: Option<f64>) -> Result<Vec<Slice>> {
        require(time_left.is_none_or(f64::is_finite), "the time left must be a finite number")?;
        if let Some(scheduler) = &self.scheduler {
            let seen = self.sight(attributes)?;
            let trust = seen.as_ref().map_or(1.0, |seen| seen.trust);
            let similar = seen.map_or(Vec::new(), |x| x.members.similar(&x.codes, &x.distances));
            let may_share =
                trust > 0.0 || self.trust.as_ref().is_some_and(|x| x.fixed_schedule_pays);
            if may_share && !scheduler.may_stay_unproved(&similar) {
                return Ok(scheduler.plan(&similar, trust, self.fallback(trust), time_left));
            }
        }
        let time = time_left.unwrap_or(self.scheduler.as_ref().map_or(1.0, Scheduler::time_left));
        let whole = Slice { algorithm: self.vote(attributes)?.pick as u32, time };
        Ok((time > 0.0).then_some(whole).into_iter().collect())
    }

    /// The same selector with no presolver, whose schedule gives all the time to its pick.
    #[must_use]
    pub fn without_schedules(&self) -> Self {
        Self { scheduler: None, panel: self.panel.clone(), trust: self.trust.clone(), ..*self }
    }

    /// Whether it may share the time among several algorithms.
    pub fn has_schedules(&self) -> bool {
        self.scheduler.is_some()
    }

    /// Above one if the instance is further from the training set than its members usually are.
    pub fn remoteness(&self, attributes: &[f64]) -> Result<f32> {
        Ok(self.sight(attributes)?.map_or(0.0, |seen| seen.members.remoteness(&seen.distances)))
    }

    /// How far the vote on an instance counts, from 0 to 1, and whether families were held out to
    /// learn that.
    pub fn trust(&self, attributes: &[f64]) -> Result<(f32, bool)> {
        let trust = self.sight(attributes)?.map_or(1.0, |seen| seen.trust);
        Ok((trust, self.trust.as_ref().is_some_and(|trust| trust.is_measured)))
    }

    /// Each attribute's share of what was learned; empty if nothing was.
    pub fn importances(&self) -> &[f64] {
        self.panel.as_ref().map_or(&[], |(_, members)| members.importances())
    }

    fn sight(&self, attributes: &[f64]) -> Result<Option<Sighting<'_>>> {
        require(attributes.len() == self.n_attributes(), "the number of attributes is wrong")?;
        Ok(self.panel.as_ref().map(|(scale, members)| {
            let codes = scale.encode(attributes);
            let distances = members.distances(&codes);
            let trust = self.trust.as_ref().map_or(1.0, |x| x.at(members, attributes, &distances));
            Sighting { members, codes, distances, trust }
        }))
    }

    /// The algorithm that the vote must beat.
    fn fallback(&self, trust: f32) -> usize {
        let for_strangers = self.trust.as_ref().filter(|_| trust < 1.0).map(|x| x.fallback);
        for_strangers.unwrap_or(self.single_best) as usize
    }

    /// The selector as bytes that every later release can read.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let (plain, mut bytes) = (borsh::to_vec(&(self, &self.trust))?, vec![FORMAT]);
        zstd::stream::copy_encode(&plain[..], &mut bytes, zstd::DEFAULT_COMPRESSION_LEVEL)?;
        Ok(bytes)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. Any selector that it returns is safe to use.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let with_trust = |plain: &[u8]| {
            borsh::from_slice::<(Self, _)>(plain)
                .map(|(selector, trust)| Self { trust, ..selector })
        };
        let selector = match bytes {
            [1, rest @ ..] => borsh::from_slice(rest)?,
            [2, rest @ ..] => with_trust(rest)?,
            [FORMAT, rest @ ..] => {
                let (most, mut plain) =
                    (FREE_BYTES + MOST_EXPANSION * rest.len() as u64, Vec::new());
                zstd::Decoder::with_buffer(rest)?.take(most).read_to_end(&mut plain)?;
                with_trust(&plain)?
            }
            _ => return Err(crate::Error::Invalid("the selector needs a newer release of Votary")),
        };
        require(selector.is_sound(), "the parts of the selector do not fit together")?;
        Ok(selector)
    }

    fn is_sound(&self) -> bool {
        /// An empty selector's size does not bound what it allocates for each algorithm.
        const MOST_ALGORITHMS: usize = 1 << 20;
        let (n_instances, n_algorithms) = (self.n_instances as usize, self.n_algorithms());
        let fits = |(scale, members): &(Scale, Members)| {
            scale.is_sound(self.n_attributes())
                && members.is_sound(n_instances, self.n_attributes(), n_algorithms)
        };
        self.single_best < self.n_algorithms
            && n_algorithms <= MOST_ALGORITHMS
            && self.panel.as_ref().is_none_or(fits)
            && self.trust.as_ref().is_none_or(|x| x.is_sound(self.n_attributes(), n_algorithms))
            && self.scheduler.as_ref().is_none_or(|x| x.is_sound(n_instances, n_algorithms))
    }
}

pub(crate) fn check_tables(attributes: &Matrix<f64>, scores: &Matrix<f64>) -> Result<()> {
    require(attributes.height() == scores.height(), "every instance needs attributes and scores")?;
    require(scores.width() > 0, "there is no algorithm")?;
    require(scores.values().iter().all(|score| score.is_finite()), "a score is not finite")
}
