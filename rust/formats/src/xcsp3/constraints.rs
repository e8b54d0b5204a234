//! From an element to the conditions that it states.

use votary_model::{Expr, Model, Op};

use super::tables::Tables;
use super::terms::{Terms, transpose};
use crate::cursor::Cursor;
use crate::error::{Result, same_length};
use crate::xml::{Element, whole};

/// One element being read, with its arguments if it is a template.
pub(super) struct Statement<'r, 'a> {
    pub terms: Terms<'r>,
    pub tables: &'r mut Tables<'a>,
    pub model: &'r Model,
    /// Whether the conditions depend on more than the element's text and arguments show.
    pub unrepeatable: bool,
}

impl<'r, 'a> Statement<'r, 'a> {
    pub fn new(terms: Terms<'r>, tables: &'r mut Tables<'a>, model: &'r Model) -> Self {
        Self { terms, tables, model, unrepeatable: false }
    }

    /// One condition for each constraint that `element` counts as.
    pub fn conditions(&mut self, element: &Element<'a>) -> Result<Vec<Expr>> {
        if element.attribute("type")?.as_deref() == Some("soft") {
            return Ok(vec![self.unknown(&format!("soft {}", element.name()), element)?]);
        }
        let conditions = match (element.name(), element.find("matrix")) {
            ("allDifferent", Some(matrix)) => {
                let rows = self.terms.matrix(matrix)?;
                let columns = transpose(&rows);
                let lines = rows.into_iter().chain(columns).map(|line| {
                    Ok(Expr::all_different(
                        line,
                        self.terms.optional(element, "except")?.unwrap_or_default(),
                    ))
                });
                lines.collect::<Result<_>>()?
            }
            ("instantiation", _) => {
                let items = self.terms.values(element.child("list")?)?;
                let values = self.terms.exactly(items.len(), element, "values")?;
                items.into_iter().zip(values).map(|(item, value)| item.equals(value)).collect()
            }
            _ => vec![self.single(element)?],
        };
        let reifications: [(_, fn(_, _) -> _); 3] = [
            ("reifiedBy", Expr::iff),
            ("hreifiedFrom", Expr::implies),
            ("hreifiedTo", |switch, condition| Expr::implies(condition, switch)),
        ];
        for (attribute, connect) in reifications {
            if let Some(name) = element.attribute(attribute)? {
                self.unrepeatable = true;
                let mut switch = Vec::new();
                whole(&name, |cursor| self.terms.append(cursor, &mut switch))?;
                same_length(1, switch.len(), "reifying variable")?;
                return Ok(vec![connect(switch.remove(0), holds(conditions))]);
            }
        }
        Ok(conditions)
    }

    fn single(&mut self, element: &Element<'a>) -> Result<Expr> {
        match element.name() {
            "intension" => self.terms.value(element.child_or_self("function")),
            "extension" => self.extension(element),
            "regular" | "mdd" => self.automaton(element),
            "clause" => Ok(Expr::call(Op::Or, self.list(element)?)),
            "cube" => Ok(Expr::call(Op::And, self.list(element)?)),
            "allDifferent" => self.all_different(element),
            "allEqual" => self.all_equal(element),
            "sum" => self.sum(element),
            "count" => self.count(element),
            "nValues" => self.n_values(element),
            "cardinality" => self.cardinality(element),
            "minimum" | "minimumArg" => self.extremum(Op::Min, element),
            "maximum" | "maximumArg" => self.extremum(Op::Max, element),
            "ordered" => self.ordered(element),
            "lex" => self.lex(element),
            "precedence" => self.precedence(element),
            "element" => self.element(element),
            "channel" => self.channel(element),
            "circuit" => self.circuit(element),
            "noOverlap" => self.no_overlap(element),
            "cumulative" => self.cumulative(element),
            "binPacking" => self.bin_packing(element),
            "knapsack" => self.knapsack(element),
            "and" | "or" | "not" | "xor" | "iff" | "ifThen" | "ifThenElse" => {
                self.combination(element)
            }
            "args" => Err(element.unexpected("a constraint outside a group")),
            name => self.unknown(name, element),
        }
    }

    /// The items of the main list, whose tags may be left out.
    pub fn list(&mut self, element: &Element) -> Result<Vec<Expr>> {
        let list = if element.children.is_empty() { element } else { element.child("list")? };
        self.terms.values(list)
    }

    /// `subject` under the element's `<condition>`.
    pub fn conditioned(&mut self, subject: Expr, element: &Element) -> Result<Expr> {
        self.terms.condition(element.child("condition")?)?.on(subject)
    }

    /// A constraint that counts by its scope alone.
    pub fn unknown(&mut self, name: &str, element: &Element) -> Result<Expr> {
        let mut scope = Vec::new();
        self.terms.mentions(element, &mut scope)?;
        Ok(Expr::unknown(name, scope))
    }

    /// Whether an element starts with a name that nothing declares.
    pub fn is_undeclared(&self, element: &Element) -> bool {
        let cursor = &mut Cursor::new(&element.text);
        cursor
            .name()
            .is_ok_and(|name| self.terms.variables.array(name).is_none() && !cursor.eat("("))
    }

    fn combination(&mut self, element: &Element<'a>) -> Result<Expr> {
        let parts = element.children.iter().map(|child| self.conditions(child).map(holds));
        let operator = match element.name() {
            "ifThen" => "imp",
            "ifThenElse" => "if",
            name => name,
        };
        crate::functional::apply(operator, parts.collect::<Result<_>>()?)
    }
}

/// A constraint inside another is false where it is undefined.
fn holds(conditions: Vec<Expr>) -> Expr {
    Expr::call(Op::Holds, [Expr::call(Op::And, conditions)])
}
