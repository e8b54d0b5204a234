//! Comparisons, sums and XCSP3's functional notation.

use super::Operator::{self, *};
use super::{Declined, Draft, Node, Result, Writer};

/// A comparison of more terms is a `<sum>`, which solvers propagate better than a formula.
const MOST_TERMS_IN_FORMULA: usize = 3;

/// Where an expression stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// Directly under a constraint, which is false if the expression is undefined.
    Top,
    /// Under a condition that may be false, so that the expression must be defined.
    Nested,
}

pub fn relation(operator: Operator) -> Option<[&'static str; 2]> {
    Some(match operator {
        Eq => ["eq", "eq"],
        Ne => ["ne", "ne"],
        Le => ["le", "ge"],
        Lt => ["lt", "gt"],
        Ge => ["ge", "le"],
        Gt => ["gt", "lt"],
        _ => return None,
    })
}

impl Writer {
    /// `names` are those of the relation and of its mirror image.
    pub(super) fn comparison(&mut self, names: [&str; 2], left: &Node, right: &Node) -> Result {
        for (name, subject, bound) in [(names[0], left, right), (names[1], right, left)] {
            let is_leaf = matches!(bound, Node::Int(_) | Node::Var(_));
            match subject {
                Node::Call(operator @ (Min | Max), parts) if is_leaf && !has_constant(parts) => {
                    return self.function(*operator, parts, name, bound, Place::Top);
                }
                Node::Call(operator, parts) if is_global_function(*operator) => {
                    return self.function(*operator, parts, name, bound, Place::Top);
                }
                _ => {}
            }
        }
        if matches!(left, Node::Call(..)) || matches!(right, Node::Call(..)) {
            let mut sum = (Vec::new(), 0);
            left.linearise(1, &mut sum)?;
            right.linearise(-1, &mut sum)?;
            if sum.0.len() > MOST_TERMS_IN_FORMULA {
                let bound = Node::Int(sum.1.checked_neg().ok_or(Declined)?);
                return self.state("sum", |writer, draft| {
                    writer.weighted(&sum.0, draft)?;
                    writer.condition(names[0], &bound, Place::Top, draft)
                });
            }
        }
        self.state("intension", |writer, draft| {
            writer.call(names[0], [left, right], Place::Top, draft)
        })
    }

    pub(super) fn objective(&mut self, tag: &str, objective: &Node, draft: &mut Draft) -> Result {
        if let Node::Call(operator @ (Min | Max), items) = objective
            && !has_constant(items)
        {
            let kind = if *operator == Min { "minimum" } else { "maximum" };
            return draft.element(&format!("{tag} type=\"{kind}\""), |draft| {
                self.formulas("list", items, draft)
            });
        }
        let mut sum = (Vec::new(), 0);
        objective.linearise(1, &mut sum)?;
        // A `<list>` takes no constant, so that joins the first term.
        let shifted;
        if let Some((factor, item)) = sum.0.first_mut().filter(|_| sum.1 != 0) {
            let scaled = Node::Call(Mul, vec![Node::Int(*factor), (*item).clone()]);
            shifted = Node::Call(Sum, vec![scaled, Node::Int(sum.1)]);
            (*factor, *item) = (1, &shifted);
        }
        match sum.0.as_slice() {
            [] => Ok(()),
            [(1, only)] => draft.element(tag, |draft| self.term(only, Place::Top, draft)),
            terms => {
                draft.element(&format!("{tag} type=\"sum\""), |draft| self.weighted(terms, draft))
            }
        }
    }

    fn weighted(&mut self, terms: &[(i64, &Node)], draft: &mut Draft) -> Result {
        self.formulas("list", terms.iter().map(|term| term.1), draft)?;
        if terms.iter().all(|term| term.0 == 1) {
            return Ok(());
        }
        draft.element("coeffs", |draft| {
            terms.iter().for_each(|term| draft.integer(term.0).push(" "));
            Ok(())
        })
    }

    pub(super) fn term(&mut self, node: &Node, place: Place, draft: &mut Draft) -> Result {
        let (operator, parts) = match node {
            Node::Int(value) => return Ok(_ = draft.integer(*value)),
            Node::Var(variable) => return Ok(_ = draft.variable(*variable)),
            Node::Call(operator, parts) => (*operator, parts.as_slice()),
            _ => return Err(Declined),
        };
        let (name, place) = match (operator, parts) {
            (And | Or | Xor | Min | Max, [only]) => return self.term(only, place, draft),
            (Sum | WeightedSum, _) => return self.sum(node, place, draft),
            (Div | Mod, [_, divisor]) if place == Place::Nested && self.may_be_zero(divisor)? => {
                return Err(Declined);
            }
            (In, [item, values]) if values.list()?.is_empty() => {
                return self.call("lt", [item, item], Place::Nested, draft);
            }
            (In, [item, values]) => {
                draft.push("in(");
                self.term(item, Place::Nested, draft)?;
                draft.push(",");
                self.call("set", values.list()?, place, draft)?;
                draft.push(")");
                return Ok(());
            }
            _ if is_global_function(operator) => {
                let value = self.name_for(node, place)?;
                return Ok(_ = draft.variable(value));
            }
            // ACE's parser works such a product out, and fails if no variable is left.
            (Mul, [Node::Int(0), item] | [item, Node::Int(0)]) => {
                return self.call("sub", [item, item], place, draft);
            }
            (Sub, _) => ("sub", place),
            (Neg, _) => ("neg", place),
            (Mul, _) => ("mul", place),
            (Div, _) => ("div", place),
            (Mod, _) => ("mod", place),
            (Pow, _) => ("pow", place),
            (Abs, _) => ("abs", place),
            (Min, _) => ("min", place),
            (Max, _) => ("max", place),
            (And, _) => ("and", Place::Nested),
            (Or, _) => ("or", Place::Nested),
            (Xor, _) => ("xor", Place::Nested),
            (Not, _) => ("not", Place::Nested),
            (Implies, _) => ("imp", Place::Nested),
            (If, _) => ("if", Place::Nested),
            _ => (relation(operator).ok_or(Declined)?[0], Place::Nested),
        };
        self.call(name, parts, place, draft)
    }

    fn may_be_zero(&self, node: &Node) -> Result<bool> {
        node.bounds(&self.bounds).map(|(low, high)| (low..=high).contains(&0))
    }

    fn call<'n>(
        &mut self,
        name: &str,
        operands: impl IntoIterator<Item = &'n Node>,
        place: Place,
        draft: &mut Draft,
    ) -> Result {
        draft.push(name);
        for (at, operand) in operands.into_iter().enumerate() {
            draft.push(if at == 0 { "(" } else { "," });
            self.term(operand, place, draft)?;
        }
        draft.push(")");
        Ok(())
    }

    fn sum(&mut self, node: &Node, place: Place, draft: &mut Draft) -> Result {
        let mut sum = (Vec::new(), 0);
        node.linearise(1, &mut sum)?;
        let constant = Node::Int(sum.1);
        if sum.1 != 0 || sum.0.is_empty() {
            sum.0.push((1, &constant));
        }
        let several = sum.0.len() > 1;
        for (at, (factor, term)) in sum.0.into_iter().enumerate() {
            draft.push(if at > 0 {
                ","
            } else if several {
                "add("
            } else {
                ""
            });
            match factor {
                0 => self.call("sub", [term, term], place, draft)?,
                1 => self.term(term, place, draft)?,
                _ => self.call("mul", [term, &Node::Int(factor)], place, draft)?,
            }
        }
        draft.push(if several { ")" } else { "" });
        Ok(())
    }

    /// A variable that equals `node`, which is a new one unless `node` is a variable.
    pub(super) fn name_for(&mut self, node: &Node, place: Place) -> Result<u32> {
        if let Node::Var(variable) = node {
            return Ok(*variable);
        }
        let (low, high) = node.bounds(&self.bounds)?;
        let variable = self.variable(low, high);
        let value = Node::Var(variable);
        match node {
            Node::Int(_) => {}
            Node::Call(operator, parts) if is_global_function(*operator) => {
                self.function(*operator, parts, "eq", &value, place)?;
            }
            _ if place == Place::Top => self.comparison(["eq", "eq"], node, &value)?,
            _ => self.state("intension", |writer, draft| {
                writer.call("eq", [node, &value], place, draft)
            })?,
        }
        Ok(variable)
    }

    /// A constant or a variable that equals `node`.
    pub(super) fn leaf(&mut self, node: &Node, place: Place, draft: &mut Draft) -> Result {
        match node {
            Node::Int(value) => draft.integer(*value),
            _ => draft.variable(self.name_for(node, place)?),
        };
        Ok(())
    }

    pub(super) fn condition(
        &mut self,
        name: &str,
        bound: &Node,
        place: Place,
        draft: &mut Draft,
    ) -> Result {
        draft.element("condition", |draft| {
            draft.text.extend(["(", name, ","]);
            self.leaf(bound, place, draft)?;
            draft.push(")");
            Ok(())
        })
    }

    /// A list of variables.
    pub(super) fn variables(
        &mut self,
        tag: &str,
        items: &[Node],
        place: Place,
        draft: &mut Draft,
    ) -> Result {
        draft.element(tag, |draft| {
            for item in items {
                draft.variable(self.name_for(item, place)?).push(" ");
            }
            Ok(())
        })
    }

    /// A list of constants, or else of variables.
    pub(super) fn leaves(
        &mut self,
        tag: &str,
        items: &[Node],
        place: Place,
        draft: &mut Draft,
    ) -> Result {
        if !items.iter().all(|item| item.int().is_ok()) {
            return self.variables(tag, items, place, draft);
        }
        draft.element(tag, |draft| {
            items.iter().try_for_each(|item| item.int().map(|value| draft.integer(value).push(" ")))
        })
    }

    /// A list of variables and expressions, directly under a constraint.
    pub(super) fn formulas<'n>(
        &mut self,
        tag: &str,
        items: impl IntoIterator<Item = &'n Node>,
        draft: &mut Draft,
    ) -> Result {
        draft.element(tag, |draft| {
            for item in items {
                match item {
                    Node::Int(_) => _ = draft.variable(self.name_for(item, Place::Top)?),
                    _ => self.term(item, Place::Top, draft)?,
                }
                draft.push(" ");
            }
            Ok(())
        })
    }
}

/// A `<list>` would need a variable for it, while a formula takes it as it is.
fn has_constant(items: &[Node]) -> bool {
    items.iter().any(|item| matches!(item, Node::Int(_)))
}

/// Whether the operator gives a number, but has no functional notation.
fn is_global_function(operator: Operator) -> bool {
    matches!(operator, Element | Count | Among | NValues | NValuesExcept)
}
