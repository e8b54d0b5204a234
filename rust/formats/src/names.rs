//! What each declared name stands for.

use rustc_hash::FxHashMap;

use crate::error::{Result, fault};

/// The most families, so that finding one stays a short scan.
const MAX_FAMILIES: usize = 4;

/// A family may leave this many numbers unused, and a few more for each name.
const SLACK: usize = 1024;

/// A map from names. Generated files number theirs (`x17`, `X_INTRODUCED_17_`), and such a name is
/// found by its number, which spares the hashing and most of the cache misses.
#[derive(Debug)]
pub(crate) struct Names<T> {
    families: Vec<Family<T>>,
    others: FxHashMap<Box<str>, T>,
    count: usize,
}

#[derive(Debug)]
struct Family<T> {
    prefix: Box<[u8]>,
    underscored: bool,
    members: Vec<Option<T>>,
}

struct Numbered<'a> {
    prefix: &'a [u8],
    number: usize,
    underscored: bool,
}

impl<T> Default for Names<T> {
    fn default() -> Self {
        Self { families: Vec::new(), others: FxHashMap::default(), count: 0 }
    }
}

impl<T> Names<T> {
    #[inline]
    pub fn get(&self, name: &str) -> Option<&T> {
        let member = || {
            let name = Numbered::of(name)?;
            self.families[self.family(&name)?].members.get(name.number)?.as_ref()
        };
        member().or_else(|| self.others.get(name))
    }

    /// As [`Names::get`], for the name of a `what` that must have been declared.
    #[inline]
    pub fn declared(&self, what: &str, name: &str) -> Result<&T> {
        self.get(name).ok_or_else(|| fault!("{what} {name:?} is not declared"))
    }

    pub fn declare(&mut self, name: &str, value: T) -> Result<()> {
        if self.get(name).is_some() {
            return Err(fault!("{name:?} is declared twice"));
        }
        self.count += 1;
        match self.slot(name) {
            Some(slot) => *slot = Some(value),
            None => drop(self.others.insert(name.into(), value)),
        }
        Ok(())
    }

    #[inline]
    fn family(&self, name: &Numbered) -> Option<usize> {
        self.families.iter().position(|family| {
            family.underscored == name.underscored && family.prefix.iter().eq(name.prefix)
        })
    }

    fn slot(&mut self, name: &str) -> Option<&mut Option<T>> {
        let name = Numbered::of(name).filter(|name| name.number < SLACK + 4 * self.count)?;
        let at = self.family(&name).unwrap_or(self.families.len());
        if at == self.families.len() && at < MAX_FAMILIES {
            let Numbered { prefix, underscored, .. } = name;
            self.families.push(Family { prefix: prefix.into(), underscored, members: Vec::new() });
        }
        let members = &mut self.families.get_mut(at)?.members;
        members.resize_with(members.len().max(name.number + 1), || None);
        members.get_mut(name.number)
    }
}

impl<'a> Numbered<'a> {
    /// No two names give the same parts, so `x01` gives none.
    #[inline]
    fn of(name: &'a str) -> Option<Self> {
        let stem = name.strip_suffix('_').unwrap_or(name).as_bytes();
        let digits = stem.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let (prefix, digits) = stem.split_at(stem.len() - digits);
        if matches!(digits, [] | [b'0', _, ..]) || digits.len() > 9 {
            return None;
        }
        let number = digits.iter().fold(0, |number, digit| number * 10 + usize::from(digit - b'0'));
        Some(Self { prefix, number, underscored: stem.len() < name.len() })
    }
}
