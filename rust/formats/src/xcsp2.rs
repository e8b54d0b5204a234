//! XCSP 2.0 and 2.1, in the abridged notation that their benchmarks use.
//!
//! The parameters of globals must be in their conventional order, with no `/keys`.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use votary_model::{Builder, DomainId, Expr, Kind, Op, Table, Task, VarId};

use crate::cursor::Cursor;
use crate::error::{Result, fault, same_length};
use crate::instance::Notation;
use crate::names::Names;
use crate::repeater::Repeater;
use crate::xml::{Document, Element, whole};
use crate::{Instance, functional, xcsp3};

/// What a constraint's `reference` names.
enum Definition {
    Relation { table: Arc<Table>, supports: bool },
    Predicate { formals: FxHashMap<String, usize>, body: String, offset: usize },
    Unknown(&'static str),
}

/// A parameter of a global constraint. Lists and dictionaries are alike, since keys are implied.
enum Parameter {
    Term(Expr),
    Group(Vec<Parameter>),
    Nil,
}

#[derive(Default)]
struct Reader {
    builder: Builder,
    domains: Names<DomainId>,
    variables: Names<VarId>,
    definitions: Names<Definition>,
    repeater: Repeater,
}

pub(crate) fn read(text: &str) -> Result<Instance> {
    let (mut document, root) = Document::open(text)?;
    let mut reader = Reader::default();
    document.each_child(&root, |document, section| {
        let read = match section.name() {
            "presentation" => return document.fill(section).map(drop),
            "domains" => Reader::domain,
            "variables" => Reader::variable,
            "relations" => Reader::relation,
            "predicates" | "functions" => Reader::predicate,
            "constraints" => Reader::constraint,
            _ => return Err(section.unexpected("a section of an XCSP 2 instance of type CSP")),
        };
        document
            .each_child(&section, |document, element| read(&mut reader, &document.fill(element)?))
    })?;
    Ok(Instance { model: reader.builder.finish(), notation: Notation::Values })
}

impl Reader {
    fn domain(&mut self, element: &Element) -> Result<()> {
        abridged(element)?;
        let domain = self.builder.domain(xcsp3::domain(&element.text)?);
        self.domains.declare(&element.required("name")?, domain)
    }

    fn variable(&mut self, element: &Element) -> Result<()> {
        let domain = *self.domains.declared("domain", &element.required("domain")?)?;
        let var = self.builder.variable(&element.required("name")?, domain)?;
        self.variables.declare(&element.required("name")?, var)
    }

    fn relation(&mut self, element: &Element) -> Result<()> {
        abridged(element)?;
        let arity = whole(&element.required("arity")?, Cursor::natural)?;
        let definition = match &*element.required("semantics")? {
            "soft" => Definition::Unknown("soft relation"),
            semantics @ ("supports" | "conflicts") => Definition::Relation {
                table: tuples(&element.text, arity)?.into(),
                supports: semantics == "supports",
            },
            other => {
                return Err(fault!(
                    "expected the semantics supports or conflicts, found {other:?}"
                ));
            }
        };
        self.definitions.declare(&element.required("name")?, definition)
    }

    fn predicate(&mut self, element: &Element) -> Result<()> {
        let names = element.child("parameters")?.text.split_ascii_whitespace().skip(1).step_by(2);
        let definition = match element.child("expression")?.find("functional") {
            _ if element.name() == "function" => Definition::Unknown("cost function"),
            None => Definition::Unknown("predicate that is not in functional notation"),
            Some(body) => Definition::Predicate {
                formals: names.map(String::from).zip(0..).collect(),
                body: body.text.to_string(),
                offset: element.offset,
            },
        };
        self.definitions.declare(&element.required("name")?, definition)
    }

    fn constraint(&mut self, element: &Element) -> Result<()> {
        let scope = terms(&self.variables, &element.required("scope")?)?;
        let reference = element.required("reference")?;
        let condition = match self.definitions.get(&reference) {
            Some(Definition::Unknown(name)) => Expr::unknown(name, scope),
            Some(Definition::Relation { table, supports }) => {
                same_length(table.arity(), scope.len(), "variables in the scope")?;
                let matches = Expr::in_table(scope, Arc::clone(table));
                if *supports { matches } else { !matches }
            }
            Some(Definition::Predicate { formals, body, offset }) => {
                let arguments = terms(&self.variables, &element.child("parameters")?.text)?;
                same_length(formals.len(), arguments.len(), "parameters")?;
                self.repeater.start_row(*offset, [&arguments, &scope], &self.builder);
                if self.repeater.replay(&mut self.builder)? {
                    return Ok(());
                }
                let argument = |name: &str| Some(arguments.get(*formals.get(name)?)?.clone());
                let condition = whole(body, |cursor| expression(cursor, &argument))?;
                self.builder.add(condition.over(arguments.into_iter().chain(scope)))?;
                self.repeater.record(&self.builder);
                return Ok(());
            }
            None => {
                let name = reference.to_ascii_lowercase();
                let name = name
                    .strip_prefix("global:")
                    .ok_or_else(|| fault!("{reference:?} is not declared"))?;
                self.global(name, element, &scope)?.over(scope)
            }
        };
        self.builder.add(condition)?;
        Ok(())
    }

    fn global(&self, name: &str, element: &Element, scope: &[Expr]) -> Result<Expr> {
        if !matches!(name, "alldifferent" | "weightedsum" | "element" | "cumulative") {
            return Ok(Expr::unknown(name, []));
        }
        let (text, relation) = element.find("parameters").map(flatten).unwrap_or_default();
        let parameters = whole(&format!("[{text}]"), |cursor| self.parameter(cursor))?;
        let misfit = || fault!("these are not the parameters of global:{name}");
        let condition = match (name, parameters.group().ok_or_else(misfit)?) {
            ("alldifferent", []) => Some(Expr::call(Op::AllDifferent, scope.to_vec())),
            ("alldifferent", [items]) => {
                items.terms().map(|items| Expr::call(Op::AllDifferent, items))
            }
            ("weightedsum", [products, Parameter::Term(bound)]) => {
                weighted_sum(products).zip(relation).map(|(sum, relate)| relate(sum, bound.clone()))
            }
            ("element", [Parameter::Term(index), items, Parameter::Term(value)]) => items
                .terms()
                .map(|items| Expr::element(items, index.clone() - 1.into()).equals(value.clone())),
            ("cumulative", [tasks, Parameter::Term(limit)]) => cumulative(tasks, limit.clone()),
            _ => None,
        };
        condition.ok_or_else(misfit)
    }

    fn parameter(&self, cursor: &mut Cursor) -> Result<Parameter> {
        let close = match cursor.peek() {
            Some(b'[') if cursor.eat("[") => "]",
            Some(b'{') if cursor.eat("{") => "}",
            Some(b'?') if cursor.eat("?") => return Ok(Parameter::Nil),
            Some(b'/') => return Err(cursor.unexpected("values in conventional order, no keys")),
            _ => {
                let token = cursor
                    .take_while(|byte| !byte.is_ascii_whitespace() && !b"[]{}".contains(&byte));
                return term(&self.variables, token).map(Parameter::Term);
            }
        };
        let mut items = Vec::new();
        while !cursor.eat(close) {
            items.push(cursor.nested(|cursor| self.parameter(cursor))?);
        }
        Ok(Parameter::Group(items))
    }
}

impl Parameter {
    fn group(&self) -> Option<&[Self]> {
        if let Self::Group(items) = self { Some(items) } else { None }
    }

    fn term(&self) -> Option<Expr> {
        if let Self::Term(term) = self { Some(term.clone()) } else { None }
    }

    fn terms(&self) -> Option<Vec<Expr>> {
        self.group()?.iter().map(Self::term).collect()
    }
}

/// The text of `<parameters>` with `?` for each `<nil/>`, and the comparison among its children.
fn flatten(parameters: &Element) -> (String, Option<functional::Relate>) {
    let (mut text, mut copied) = (String::new(), 0);
    for child in &parameters.children {
        text +=
            &parameters.text[std::mem::replace(&mut copied, child.text_before)..child.text_before];
        text += if child.name() == "nil" { " ? " } else { " " };
    }
    let relation = parameters.children.iter().find_map(|child| functional::relation(child.name()));
    (text + &parameters.text[copied..], relation)
}

fn weighted_sum(products: &Parameter) -> Option<Expr> {
    let products = products.group()?.iter().map(|product| match product.group()? {
        [coefficient, item] => Some((coefficient.term()?.as_const()?, item.term()?)),
        _ => None,
    });
    Some(Expr::weighted_sum(products.collect::<Option<Vec<_>>>()?))
}

/// Each task is its origin, duration, end and height, of which one of the first three may be nil.
fn cumulative(tasks: &Parameter, limit: Expr) -> Option<Expr> {
    let mut parts = Vec::new();
    let tasks = tasks.group()?.iter().map(|task| {
        let [start, duration, end, height] = task.group()? else { return None };
        let (start, duration) = match (start.term(), duration.term(), end.term()) {
            (Some(start), Some(duration), end) => {
                parts.extend(end.map(|end| end.equals(start.clone() + duration.clone())));
                (start, duration)
            }
            (Some(start), None, end) => (start.clone(), end? - start),
            (None, duration, end) => (end? - duration.clone()?, duration?),
        };
        Some(Task { start, duration, height: height.term()? })
    });
    let fits = Expr::peak_load(tasks.collect::<Option<_>>()?).at_most(limit);
    parts.push(fits);
    Some(Expr::global(Kind::Cumulative, parts))
}

fn expression(cursor: &mut Cursor, argument: &impl Fn(&str) -> Option<Expr>) -> Result<Expr> {
    if cursor.at_integer() {
        return Ok(cursor.integer()?.into());
    }
    match cursor.name()? {
        name if cursor.eat("(") => {
            functional::apply(name, cursor.list_until(")", |cursor| expression(cursor, argument))?)
        }
        name @ ("true" | "false") => Ok((name == "true").into()),
        name => {
            argument(name).ok_or_else(|| fault!("{name:?} is not a parameter of its predicate"))
        }
    }
}

fn tuples(text: &str, arity: usize) -> Result<Table> {
    if arity == 0 {
        return Err(fault!("a relation needs an arity of at least 1"));
    }
    let miscounted = |cursor: &Cursor| cursor.unexpected(&format!("{arity} integers in a tuple"));
    let rows = 1 + memchr::memchr_iter(b'|', text.as_bytes()).count();
    let mut cells = Vec::with_capacity(rows.saturating_mul(arity).min(text.len()));
    let cursor = &mut Cursor::new(text);
    while !cursor.at_end() {
        for _ in 0..arity {
            cells.push(cursor.integer().map_err(|_| miscounted(cursor))?);
        }
        if !cursor.eat("|") && !cursor.at_end() {
            return Err(miscounted(cursor));
        }
    }
    Ok(Table::new(arity, cells))
}

fn terms(variables: &Names<VarId>, text: &str) -> Result<Vec<Expr>> {
    text.split_ascii_whitespace().map(|token| term(variables, token)).collect()
}

fn term(variables: &Names<VarId>, token: &str) -> Result<Expr> {
    if token.is_empty() || Cursor::new(token).at_integer() {
        return whole(token, Cursor::integer).map(Expr::Const);
    }
    variables.declared("variable", token).map(|&var| Expr::Var(var))
}

fn abridged(element: &Element) -> Result<()> {
    element.children.first().map_or(Ok(()), |tag| Err(tag.unexpected("the abridged notation")))
}
