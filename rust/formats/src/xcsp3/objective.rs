//! Objectives.

use votary_model::{Expr, Op, Sense};

use super::Reader;
use super::counting::weighted;
use super::terms::Terms;
use crate::error::Result;
use crate::xml::Element;

impl Reader<'_> {
    pub(super) fn objectives(&mut self, objectives: &Element) -> Result<()> {
        let Some(first) = objectives.children.first() else { return Ok(()) };
        let sense = match first.name() {
            "minimize" => Sense::Minimize,
            "maximize" => Sense::Maximize,
            _ => return Err(first.unexpected("<minimize> or <maximize>")),
        };
        // No attribute needs the objective's value, so a faulty one does not cost the instance.
        let value = match value(&mut Terms::new(&self.variables), first) {
            Ok(value) if objectives.children.len() == 1 => value,
            Ok(_) => unknown(&mut Terms::new(&self.variables), "several objectives", objectives)?,
            Err(fault) => {
                let name = format!("objective ({})", fault.into_message());
                unknown(&mut Terms::new(&self.variables), &name, first)?
            }
        };
        self.builder.set_objective(sense, value);
        Ok(())
    }
}

fn value(terms: &mut Terms, objective: &Element) -> Result<Expr> {
    let kind = objective.attribute("type")?;
    let Some(kind) = kind.filter(|kind| kind != "expression") else {
        return terms.value(objective);
    };
    let items = terms.values(objective.child_or_self("list"))?;
    let items = weighted(terms, items, objective, "coeffs")?.into_iter();
    if kind == "sum" {
        return Ok(Expr::weighted_sum(items));
    }
    let items: Vec<_> = items.map(|term| Expr::weighted_sum([term])).collect();
    Ok(match &*kind {
        "product" => Expr::call(Op::Mul, items),
        "minimum" => Expr::call(Op::Min, items),
        "maximum" => Expr::call(Op::Max, items),
        "nValues" => Expr::n_values(items, Vec::new()),
        other => Expr::unknown(&format!("objective of type {other}"), items),
    })
}

fn unknown(terms: &mut Terms, name: &str, element: &Element) -> Result<Expr> {
    let mut variables = Vec::new();
    terms.mentions(element, &mut variables)?;
    Ok(Expr::unknown(name, variables))
}
