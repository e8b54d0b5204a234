//! Writes an instance, whatever format it came from, in a solver's own language.
//!
//! The model is first lowered to the primitive constraints that the [`Target`] has, and each
//! writer spells those out. A solution of what is written leads back to one of the instance.
//!
//! ```
//! use votary_formats::Format;
//! use votary_writers::{Purpose, Target, read_solution, write};
//!
//! let instance = Format::Dimacs.parse(b"p cnf 2 2\n1 2 0\n-1 0\n")?;
//! let flatzinc = String::from_utf8(write(&instance, Target::Gecode, Purpose::Saving)?)?;
//! assert!(flatzinc.ends_with("solve satisfy;\n"));
//! let printed = "x1 = 0;\nx2 = 1;\n----------\n";
//! assert_eq!(read_solution(&instance, printed), Some(vec![0, 1]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cpsat;
mod flat;
mod flatzinc;
mod json;
mod layout;
mod lower;
mod target;

use prost::Message;
use votary_formats::Instance;

use layout::Layout;
pub use lower::is_at_invented_bound;
pub use target::Target;

/// What the written model is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A user's file, with the instance's names. CP-SAT's is binary.
    Saving,
    /// The same, but CP-SAT's is text.
    SavingAsText,
    /// A run by Votary, which needs no names but the value of every variable. It is text.
    Running,
}

/// A part of an instance that a target cannot take.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{} cannot be given {part}: {reason}", target.title())]
pub struct Refusal {
    target: Target,
    part: String,
    reason: String,
    /// Whether it is refused only for the memory that the caller allowed.
    pub is_for_memory: bool,
}

/// The content of a file that states `instance` for `target`.
///
/// A solver that has only a Python interface gets JSON.
pub fn write(instance: &Instance, target: Target, purpose: Purpose) -> Result<Vec<u8>, Refusal> {
    write_within(instance, target, purpose, u64::MAX)
}

/// As [`write()`], but refuses as soon as its decompositions need more than about `memory` bytes.
pub fn write_within(
    instance: &Instance,
    target: Target,
    purpose: Purpose,
    memory: u64,
) -> Result<Vec<u8>, Refusal> {
    let (model, named) = (instance.model(), purpose != Purpose::Running);
    let flat = lower::lower(instance, target, named, memory)?;
    let text = match target {
        Target::CpSat if purpose == Purpose::Saving => {
            return Ok(cpsat::model(model, &flat, named).encode_to_vec());
        }
        Target::CpSat => cpsat::model(model, &flat, named).to_text(),
        Target::FlatZinc | Target::Gecode | Target::Choco => flatzinc::text(instance, &flat, named),
        _ => json::text(model, &flat),
    };
    Ok(text.into_bytes())
}

/// How many of the first variables of a CP-SAT model, or of one in JSON, a solution must show.
pub fn n_shown(instance: &Instance) -> usize {
    Layout::of(instance).n_shown
}

/// The value of each of the instance's variables, from a solution of what was written for it.
///
/// That is a FlatZinc solver's output, or a `v` line with the values of the shown variables.
pub fn read_solution(instance: &Instance, printed: &str) -> Option<Vec<i64>> {
    let Some(line) = printed.strip_prefix("v").filter(|line| !line.contains('=')) else {
        return flatzinc::read_solution(instance, printed);
    };
    let values = line.split_ascii_whitespace().map(|word| word.parse().ok());
    Layout::of(instance).restore(values.collect::<Option<_>>()?)
}
