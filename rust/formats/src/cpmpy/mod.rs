//! Writes CPMpy's expressions as XCSP3, which is then both measured and handed to solvers.
//!
//! Global constraints stay whole. XCSP3 cannot nest them, so one that is used as a number gets a
//! variable for its value, as does an expression where XCSP3 wants a variable.

mod globals;
mod node;
mod terms;

use std::fmt::Write;

use rustc_hash::FxHashMap;

pub use node::{Node, Operator};

/// The writer cannot state an expression in a way that solvers read.
#[derive(Clone, Copy, Debug)]
pub struct Declined;

type Result<T = ()> = std::result::Result<T, Declined>;
type Bounds = (i64, i64);

/// How constraints that share a template are written. Both ways state the same instance.
#[derive(Clone, Copy)]
pub enum Repeats {
    /// As a `<group>`, which every solver reads.
    Grouped,
    /// As a `<slide>` whose windows lie end to end, which is much quicker to read.
    Slid,
}

/// An XCSP3 document under construction. Variable number `k` is named `vk`.
#[derive(Default)]
pub struct Writer {
    bounds: Vec<Bounds>,
    /// Values that are left out of a variable's domain.
    excluded: Vec<(u32, i64)>,
    /// Constraints that differ only in their variables share a template, and become a group.
    group_of: FxHashMap<String, usize>,
    groups: Vec<Group>,
    objective: String,
    /// The constraints of the expression under way, which is taken whole or not at all.
    pending: Vec<Draft>,
    spare: Vec<Draft>,
}

/// A constraint's XML, with `%0`, `%1` and so on for its arguments.
#[derive(Default)]
struct Draft {
    text: String,
    arguments: Vec<u32>,
}

#[derive(Default)]
struct Group {
    count: usize,
    arguments: Vec<u32>,
}

impl Writer {
    /// Declares a variable, and returns its number.
    pub fn variable(&mut self, low: i64, high: i64) -> u32 {
        self.bounds.push((low, high));
        self.bounds.len() as u32 - 1
    }

    /// Adds a constraint, or else adds nothing.
    pub fn add(&mut self, constraint: &Node) -> Result {
        self.attempt(|writer| writer.constraint(constraint))
    }

    /// Adds a constraint that counts by its variables alone.
    pub fn add_unknown(&mut self, constraint: &Node) -> Result {
        self.attempt(|writer| {
            writer.state("foreign", |_, draft| {
                constraint.for_each_variable(&mut |variable| draft.variable(variable).push(" "));
                Ok(())
            })
        })
    }

    /// Sets the objective, or else changes nothing.
    pub fn set_objective(&mut self, objective: &Node, minimize: bool) -> Result {
        self.attempt(|writer| {
            let (tag, mut draft) =
                (if minimize { "minimize" } else { "maximize" }, Draft::default());
            writer.objective(tag, objective, &mut draft)?;
            writer.objective.clear();
            substitute(&draft.text, &draft.arguments, &mut writer.objective);
            Ok(())
        })
    }

    /// The document. CPMpy keeps no order of variables, so they are declared in that of `names`.
    pub fn finish<'a>(
        mut self,
        names: impl Iterator<Item = (&'a str, u32)>,
        repeats: Repeats,
    ) -> String {
        let mut order: Vec<_> = names.map(|(name, number)| (natural_key(name), number)).collect();
        order.sort_unstable();
        let kind = if self.objective.is_empty() { "CSP" } else { "COP" };
        let mut text = format!("<instance format=\"XCSP3\" type=\"{kind}\">\n<variables>\n");
        let mut declared = vec![false; self.bounds.len()];
        self.excluded.sort_unstable();
        self.excluded.dedup();
        for variable in order.iter().map(|named| named.1).chain(0..self.bounds.len() as u32) {
            if !std::mem::replace(&mut declared[variable as usize], true) {
                self.declare(variable, &mut text);
            }
        }
        text += "</variables>\n<constraints>\n";
        let mut templates: Vec<_> = self.group_of.iter().collect();
        templates.sort_unstable_by_key(|&(_, group)| group);
        for ((template, _), group) in templates.into_iter().zip(&self.groups) {
            group.write(template, repeats, &mut text);
        }
        text += "</constraints>\n";
        if !self.objective.is_empty() {
            text.extend(["<objectives>", &self.objective, "</objectives>\n"]);
        }
        text + "</instance>\n"
    }

    fn declare(&self, variable: u32, text: &mut String) {
        let (mut low, high) = self.bounds[variable as usize];
        push_integer(text, "<var id=\"v", variable.into());
        *text += "\">";
        let first = self.excluded.partition_point(|excluded| excluded.0 < variable);
        let gaps = self.excluded[first..].iter().take_while(|excluded| excluded.0 == variable);
        for end in gaps.map(|gap| gap.1 - 1).chain([high]) {
            if low <= end {
                push_integer(text, " ", low);
            }
            if low < end {
                push_integer(text, "..", end);
            }
            low = end.saturating_add(2);
        }
        *text += " </var>\n";
    }

    fn attempt(&mut self, write: impl FnOnce(&mut Self) -> Result) -> Result {
        let (variables, excluded) = (self.bounds.len(), self.excluded.len());
        let outcome = write(self);
        if outcome.is_err() {
            self.pending.clear();
            self.bounds.truncate(variables);
            self.excluded.truncate(excluded);
        }
        for draft in self.pending.drain(..) {
            let group = self.group_of.get(&draft.text).copied().unwrap_or_else(|| {
                self.group_of.insert(draft.text.clone(), self.groups.len());
                self.groups.push(Group::default());
                self.groups.len() - 1
            });
            self.groups[group].count += 1;
            self.groups[group].arguments.extend(&draft.arguments);
            self.spare.push(draft);
        }
        outcome
    }

    /// Drafts the element `tag` around what `content` writes.
    fn state(
        &mut self,
        tag: &str,
        content: impl FnOnce(&mut Self, &mut Draft) -> Result,
    ) -> Result {
        let mut draft = self.spare.pop().unwrap_or_default();
        draft.text.clear();
        draft.arguments.clear();
        draft.element(tag, |draft| content(self, draft))?;
        // Solvers' parsers need a variable in each constraint.
        if draft.arguments.is_empty() {
            return Err(Declined);
        }
        self.pending.push(draft);
        Ok(())
    }
}

impl Group {
    fn write(&self, template: &str, repeats: Repeats, text: &mut String) {
        let arity = self.arguments.len() / self.count;
        let list = |variables: &[u32], text: &mut String| {
            variables.iter().for_each(|&variable| push_integer(text, " v", variable.into()));
        };
        match repeats {
            _ if self.count == 1 => substitute(template, &self.arguments, text),
            Repeats::Grouped => {
                text.extend(["<group>\n", template, "\n"]);
                for row in self.arguments.chunks(arity) {
                    *text += "<args>";
                    list(row, text);
                    *text += " </args>\n";
                }
                *text += "</group>";
            }
            Repeats::Slid => {
                *text += &format!("<slide><list offset=\"{arity}\" collect=\"{arity}\">");
                list(&self.arguments, text);
                text.extend([" </list>", template, "</slide>"]);
            }
        }
        *text += "\n";
    }
}

impl Draft {
    fn push(&mut self, text: &str) {
        self.text += text;
    }

    fn integer(&mut self, value: i64) -> &mut Self {
        push_integer(&mut self.text, "", value);
        self
    }

    fn variable(&mut self, variable: u32) -> &mut Self {
        push_integer(&mut self.text, "%", self.arguments.len() as i64);
        self.arguments.push(variable);
        self
    }

    /// `tag` may have attributes after its name.
    fn element(&mut self, tag: &str, content: impl FnOnce(&mut Self) -> Result) -> Result {
        self.text.extend(["<", tag, ">"]);
        content(self)?;
        self.text.extend(["</", tag.split(' ').next().unwrap_or(tag), ">"]);
        Ok(())
    }

    fn word(&mut self, tag: &str, word: impl std::fmt::Display) -> Result {
        self.element(tag, |draft| write!(draft.text, "{word}").map_err(|_| Declined))
    }
}

/// Sorts `x[2]` before `x[10]`, by putting its length before each run of digits.
fn natural_key(name: &str) -> Vec<u8> {
    let mut key = Vec::with_capacity(name.len() + 4);
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        key.extend(run[0].is_ascii_digit().then_some(run.len() as u8));
        key.extend(run);
    }
    key
}

fn push_integer(text: &mut String, prefix: &str, value: i64) {
    *text += prefix;
    *text += itoa::Buffer::new().format(value);
}

/// Each argument occurs once in a template, and in order.
fn substitute(template: &str, arguments: &[u32], text: &mut String) {
    let mut pieces = template.split('%');
    text.extend(pieces.next());
    for (piece, &variable) in pieces.zip(arguments) {
        push_integer(text, "v", variable.into());
        *text += piece.trim_start_matches(|digit: char| digit.is_ascii_digit());
    }
}
