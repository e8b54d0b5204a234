//! Votes, presolvers and schedules over a portfolio of algorithms.
