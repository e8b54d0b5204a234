//! The short scopes that each vertex is in, laid out so that most are read without a look-up.

use super::SHORT_ARITY;
use crate::hypergraph::Hypergraph;
use crate::lists::Lists;

const ELSEWHERE: u32 = u32::MAX;

/// The other vertices of a scope of up to three, or a constraint followed by [`ELSEWHERE`].
#[derive(Clone, Copy, Default)]
pub struct Others([u32; 2]);

impl Others {
    /// They may repeat, and include the vertex itself.
    #[inline(always)]
    pub fn listed<'a>(&'a self, scopes: &'a Lists<u32>) -> &'a [u32] {
        match self.0 {
            [constraint, ELSEWHERE] => &scopes[constraint as usize],
            _ => &self.0,
        }
    }
}

pub fn around_each(hypergraph: &Hypergraph) -> Lists<Others> {
    let (scopes, needed) = (&hypergraph.scopes, needed(hypergraph));
    let memberships = needed.iter().flat_map(|&constraint| {
        let scope = &scopes[constraint as usize];
        scope.iter().enumerate().map(move |(place, &vertex)| {
            let others = match *scope {
                [_, _] => [scope[1 - place]; 2],
                [a, b, c] => [if place == 0 { b } else { a }, if place == 2 { b } else { c }],
                _ => [constraint, ELSEWHERE],
            };
            (vertex as usize, Others(others))
        })
    });
    Lists::grouped(hypergraph.n_variables, memberships)
}

/// The constraints with short scopes, less those that lie within the one beside them.
///
/// Encodings state one relation as a run of clauses on the same variables, so that drops many.
fn needed(hypergraph: &Hypergraph) -> Vec<u32> {
    let scopes = &hypergraph.scopes;
    let mut last_scope_of = vec![ELSEWHERE; hypergraph.n_variables];
    let mut needed = Vec::with_capacity(scopes.len());
    for (scope, constraint) in scopes.iter().zip(0..) {
        let lies_in = |scope: &[u32], other: u32, last_scope_of: &[u32]| {
            scope.iter().all(|&vertex| last_scope_of[vertex as usize] == other)
        };
        let is_covered = || needed.last().is_some_and(|&last| lies_in(scope, last, &last_scope_of));
        if !(2..=SHORT_ARITY).contains(&scope.len()) || is_covered() {
            continue;
        }
        scope.iter().for_each(|&vertex| last_scope_of[vertex as usize] = constraint);
        while needed
            .last()
            .is_some_and(|&it| lies_in(&scopes[it as usize], constraint, &last_scope_of))
        {
            needed.pop();
        }
        needed.push(constraint);
    }
    needed
}
