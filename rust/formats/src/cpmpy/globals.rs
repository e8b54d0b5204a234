//! From each of CPMpy's constraints to an element of XCSP3-core.
//!
//! Optional tasks become a cumulative constraint, and each task's end is a constraint of its own.

use super::Operator::{self, *};
use super::terms::{Place, Place::Top, relation};
use super::{Declined, Draft, Node, Result, Writer};

impl Writer {
    pub(super) fn constraint(&mut self, node: &Node) -> Result {
        let (operator, parts) = match node {
            Node::Int(0) => {
                let zero = Node::Var(self.variable(0, 0));
                return self.comparison(["eq", "eq"], &zero, &Node::Int(1));
            }
            Node::Int(_) => return Ok(()),
            Node::Var(_) => return self.comparison(["eq", "eq"], node, &Node::Int(1)),
            Node::Call(operator, parts) => (*operator, parts.as_slice()),
            _ => return Err(Declined),
        };
        if let (Some(names), [left, right]) = (relation(operator), parts) {
            return self.comparison(names, left, right);
        }
        match (operator, parts) {
            (And, _) => parts.iter().try_for_each(|part| self.constraint(part)),
            (Or | Xor, [only]) => self.constraint(only),
            (Not, [only @ Node::Var(_)]) => self.comparison(["eq", "eq"], only, &Node::Int(0)),
            (AllDifferent | AllEqual | Increasing | Decreasing, [] | [Node::Var(_)]) => Ok(()),
            (AllDifferent, _) => {
                self.state("allDifferent", |it, draft| it.formulas("list", parts, draft))
            }
            (AllDifferentExcept, [items, except]) => self.state("allDifferent", |it, draft| {
                it.variables("list", items.list()?, Top, draft)?;
                it.leaves("except", except.list()?, Top, draft)
            }),
            (AllEqual, _) => self.lists("allEqual", &[("list", parts)]),
            (Increasing, _) => self.ordered(parts, "le"),
            (StrictlyIncreasing, _) => self.ordered(parts, "lt"),
            (Decreasing, _) => self.ordered(parts, "ge"),
            (StrictlyDecreasing, _) => self.ordered(parts, "gt"),
            (LexLess | LexAtMost, [_, _, ..]) => self.state("lex", |it, draft| {
                parts.iter().try_for_each(|row| it.variables("list", row.list()?, Top, draft))?;
                draft.word("operator", if operator == LexLess { "lt" } else { "le" })
            }),
            (Precedence, [items, values]) => {
                self.lists("precedence", &[("list", items.list()?), ("values", values.list()?)])
            }
            (Inverse, [forward, backward]) => {
                self.lists("channel", &[("list", forward.list()?), ("list", backward.list()?)])
            }
            (Cardinality, [items, values, occurs, closed]) => {
                let tag = if closed.int()? == 0 { "values" } else { "values closed=\"true\"" };
                let lists =
                    [("list", items.list()?), (tag, values.list()?), ("occurs", occurs.list()?)];
                self.lists("cardinality", &lists)
            }
            (Circuit, _) => self.circuit(parts),
            (Table, [items, rows]) => self.table(items.list()?, "supports", rows.list()?),
            (NegativeTable, [items, rows]) => self.table(items.list()?, "conflicts", rows.list()?),
            (Regular, [word, steps, start, finals]) => {
                self.regular(word.list()?, steps.list()?, start, finals.list()?)
            }
            (NoOverlap, [starts, lengths, ends @ ..]) => {
                self.no_overlap(starts.list()?, lengths.list()?, ends)
            }
            (Cumulative, [starts, lengths, ends @ .., heights, capacity]) => {
                let tasks = [starts.list()?, lengths.list()?, heights.list()?];
                self.cumulative(tasks, ends, capacity)
            }
            _ => self.state("intension", |it, draft| it.term(node, Top, draft)),
        }
    }

    /// States that a global function has the relation `name` to `bound`.
    pub(super) fn function(
        &mut self,
        operator: Operator,
        parts: &[Node],
        name: &str,
        bound: &Node,
        place: Place,
    ) -> Result {
        fn one_or_more(node: &Node) -> &[Node] {
            node.list().unwrap_or(std::slice::from_ref(node))
        }
        let (tag, items, extra) = match (operator, parts) {
            (Element, [items, index]) => {
                return self.element(items.list()?, index, name, bound, place);
            }
            (Min, _) => ("minimum", parts, None),
            (Max, _) => ("maximum", parts, None),
            (NValues, _) => ("nValues", parts, None),
            (NValuesExcept, [items, value]) => ("nValues", items.list()?, Some(("except", value))),
            (Count | Among, [items, values]) => ("count", items.list()?, Some(("values", values))),
            _ => return Err(Declined),
        };
        self.state(tag, |it, draft| {
            match operator {
                Min | Max => it.formulas("list", items, draft)?,
                _ => it.variables("list", items, place, draft)?,
            }
            if let Some((tag, values)) = extra {
                it.leaves(tag, one_or_more(values), place, draft)?;
            }
            it.condition(name, bound, place, draft)
        })
    }

    fn element(
        &mut self,
        items: &[Node],
        index: &Node,
        name: &str,
        bound: &Node,
        place: Place,
    ) -> Result {
        let (low, high) = index.bounds(&self.bounds)?;
        if place == Place::Nested && (low < 0 || high >= items.len() as i64) {
            return Err(Declined);
        }
        self.state("element", |it, draft| {
            it.leaves("list", items, place, draft)?;
            it.variables("index", std::slice::from_ref(index), place, draft)?;
            match name {
                "eq" => draft.element("value", |draft| it.leaf(bound, place, draft)),
                _ => it.condition(name, bound, place, draft),
            }
        })
    }

    /// An element whose `<list>`s hold variables, and whose other children may hold constants.
    fn lists(&mut self, tag: &str, children: &[(&str, &[Node])]) -> Result {
        self.state(tag, |it, draft| it.children(children, draft))
    }

    fn children(&mut self, children: &[(&str, &[Node])], draft: &mut Draft) -> Result {
        children.iter().try_for_each(|&(tag, items)| match tag {
            "list" | "origins" => self.variables(tag, items, Top, draft),
            _ => self.leaves(tag, items, Top, draft),
        })
    }

    fn ordered(&mut self, items: &[Node], order: &str) -> Result {
        self.state("ordered", |it, draft| {
            it.variables("list", items, Top, draft)?;
            draft.word("operator", order)
        })
    }

    /// XCSP3's circuit skips a node that is its own successor, and few solvers read its `<size>`.
    fn circuit(&mut self, successors: &[Node]) -> Result {
        let mut named = Vec::new();
        for (successor, node) in successors.iter().zip(0..) {
            let variable = self.name_for(successor, Top)?;
            match self.bounds[variable as usize] {
                bounds if bounds == (node, node) => return self.constraint(&Node::Int(0)),
                (low, high) if (low..=high).contains(&node) => self.excluded.push((variable, node)),
                _ => {}
            }
            named.push(Node::Var(variable));
        }
        self.lists("circuit", &[("list", &named)])
    }

    fn table(&mut self, items: &[Node], tag: &str, rows: &[Node]) -> Result {
        let [open, close] = if items.len() == 1 { ["", " "] } else { ["(", ")"] };
        self.state("extension", |it, draft| {
            it.variables("list", items, Top, draft)?;
            draft.element(tag, |draft| {
                for row in rows {
                    for (column, cell) in row.list()?.iter().enumerate() {
                        draft.push(if column == 0 { open } else { "," });
                        match cell {
                            Node::Text(_) if items.len() > 1 => draft.push("*"),
                            _ => _ = draft.integer(cell.int()?),
                        }
                    }
                    draft.push(close);
                }
                Ok(())
            })
        })
    }

    fn regular(&mut self, word: &[Node], steps: &[Node], start: &Node, finals: &[Node]) -> Result {
        let mut numbers = rustc_hash::FxHashMap::default();
        let mut state = |label| {
            let next = numbers.len();
            format!("q{}", numbers.entry(label).or_insert(next))
        };
        let mut transitions = String::new();
        for step in steps {
            let [from, value, to] = step.list()? else { return Err(Declined) };
            transitions += &format!("({},{},{})", state(from), value.int()?, state(to));
        }
        self.state("regular", |it, draft| {
            it.variables("list", word, Top, draft)?;
            draft.word("transitions", transitions)?;
            draft.word("start", state(start))?;
            draft.word("final", finals.iter().map(state).collect::<Vec<_>>().join(" "))
        })
    }

    fn no_overlap(&mut self, starts: &[Node], lengths: &[Node], ends: &[Node]) -> Result {
        self.ends(starts, lengths, ends)?;
        // Solvers differ on whether a task of no length may lie inside another.
        self.at_least(1, lengths)?;
        self.lists("noOverlap", &[("origins", starts), ("lengths", lengths)])
    }

    fn cumulative(
        &mut self,
        [starts, lengths, heights]: [&[Node]; 3],
        ends: &[Node],
        capacity: &Node,
    ) -> Result {
        self.ends(starts, lengths, ends)?;
        self.at_least(0, lengths)?;
        self.at_least(0, heights)?;
        self.state("cumulative", |it, draft| {
            it.children(&[("origins", starts), ("lengths", lengths), ("heights", heights)], draft)?;
            it.condition("le", capacity, Top, draft)
        })
    }

    fn at_least(&self, least: i64, items: &[Node]) -> Result {
        let fits = |item: &Node| item.bounds(&self.bounds).is_ok_and(|bounds| bounds.0 >= least);
        if items.iter().all(fits) { Ok(()) } else { Err(Declined) }
    }

    /// Ties tasks to their ends, of which there is one list or none.
    fn ends(&mut self, starts: &[Node], lengths: &[Node], ends: &[Node]) -> Result {
        let ends = ends.first().map_or(Ok(&[][..]), Node::list)?;
        for ((start, length), end) in starts.iter().zip(lengths).zip(ends) {
            let sum = Node::Call(Sum, vec![start.clone(), length.clone()]);
            if sum != *end {
                self.comparison(["eq", "eq"], &sum, end)?;
            }
        }
        Ok(())
    }
}
