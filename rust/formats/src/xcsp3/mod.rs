//! XCSP3: the structure of a file, and its groups and slides.
//!
//! Beyond the core, `as` on domains and tuples, ranks, start indices and transitions on several
//! values are read. With three or more operands, `ne` means pairwise different and `iff` all alike.
//! A matrix skips its dimensions of size 1, and is refused if more than two are left.
//!
//! The reference parser accepts some faults, so published files hold them: a `knapsack` or
//! `binPacking` whose lists differ in length, an `element` whose index is not declared, and an
//! objective that cannot be read. These are of unknown kind. So are several objectives, a
//! `cumulative` whose condition is not `le` or `lt`, a reified `slide`, and a constraint with a
//! part that its core form lacks, such as `nValues` on two lists.

mod constraints;
mod counting;
mod objective;
mod packing;
mod sequences;
mod tables;
mod terms;
mod variables;

use votary_model::{Builder, Expr};

use self::tables::Tables;
use self::terms::Terms;
pub(crate) use self::variables::{Variables, domain};
use crate::Instance;
use crate::cursor::Cursor;
use crate::error::{Result, fault};
use crate::instance::Notation;
use crate::repeater::Repeater;
use crate::xml::{Document, Element};

#[derive(Default)]
struct Reader<'a> {
    builder: Builder,
    variables: Variables,
    tables: Tables<'a>,
    repeater: Repeater,
}

/// A constraint with parameters such as `%0`.
struct Abstract<'a> {
    element: Element<'a>,
    /// The number of parameters before `%...`.
    numbered: usize,
    /// The variables that it names itself.
    fixed: Vec<Expr>,
}

pub(crate) fn read(text: &str) -> Result<Instance> {
    let (mut document, root) = Document::open(text)?;
    let kind = root.attribute("type")?;
    if let Some(kind) = kind.filter(|kind| !matches!(&*kind.to_uppercase(), "CSP" | "COP")) {
        return Err(
            fault!("instances of type {kind:?} are not read, only CSP and COP").at(root.offset)
        );
    }
    let mut reader = Reader { builder: Builder::for_text(text.len()), ..Reader::default() };
    let mut declared = false;
    document.each_child(&root, |document, section| match section.name() {
        "variables" => document.each_child(&section, |document, declaration| {
            declared = true;
            reader.variables.declare(&document.fill(declaration)?, &mut reader.builder)
        }),
        "constraints" => reader.block(document, &section),
        "objectives" => reader.objectives(&document.fill(section)?),
        "annotations" => reader.annotations(&document.fill(section)?),
        _ => Err(section.unexpected("<variables>, <constraints>, <objectives> or <annotations>")),
    })?;
    if !declared && root.attribute("format")?.is_none() {
        return Err(
            fault!("not an XCSP instance: it has no format and no variables").at(root.offset)
        );
    }
    Ok(Instance { model: reader.builder.finish(), notation: Notation::Xcsp3(reader.variables) })
}

impl<'a> Reader<'a> {
    fn block(&mut self, document: &mut Document<'a>, block: &Element) -> Result<()> {
        document.each_child(block, |document, element| match element.name() {
            "block" => self.block(document, &element),
            "group" => self.group(document, &element),
            "slide" if constraints::is_enforced(&element)? => self.slide(document.fill(element)?),
            "intension" if !element.has_attributes() => self.intension(&document.fill(element)?),
            _ => self.state(&document.fill(element)?, &[], 0).map(drop),
        })
    }

    fn group(&mut self, document: &mut Document<'a>, group: &Element) -> Result<()> {
        let mut template = None;
        let mut arguments = Vec::new();
        document.each_child(group, |document, element| {
            let element = document.fill(element)?;
            match (&template, element.name() == "args") {
                (None, false) => template = Some(Abstract::new(element, &self.variables)?),
                (Some(template), true) => {
                    arguments.clear();
                    Terms::new(&self.variables).append_all(&element.text, &mut arguments)?;
                    self.instantiate(template, &arguments)?;
                }
                _ => return Err(element.unexpected("one constraint and then <args> in a group")),
            }
            Ok(())
        })
    }

    fn slide(&mut self, mut slide: Element<'a>) -> Result<()> {
        let last = slide.children.pop().filter(|last| last.name() != "list");
        let template = Abstract::new(
            last.ok_or_else(|| fault!("<slide> lacks a constraint"))?,
            &self.variables,
        )?;
        let circular = slide.flag("circular")?.unwrap_or(false);
        let mut terms = Terms::new(&self.variables);
        let mut lists = Vec::new();
        for list in slide.all("list") {
            let whole_window = if slide.children.len() == 1 { template.numbered } else { 0 };
            let positive = |name| match list.integer(name)? {
                Some(..=0) => Err(fault!("the {name} of a slide must be positive")),
                given => Ok(given.unwrap_or(1) as usize),
            };
            lists.push((
                terms.values(list)?,
                positive("offset")?,
                positive("collect")?.max(whole_window),
            ));
        }
        let windows =
            lists.iter().map(|(items, offset, collect)| match items.len().checked_sub(*collect) {
                Some(_) if circular => items.len().div_ceil(*offset),
                spare => spare.map_or(0, |spare| spare / offset + 1),
            });
        let windows = windows.min().ok_or_else(|| fault!("<slide> lacks <list>"))?;
        let width = lists.iter().fold(0usize, |width, list| width.saturating_add(list.2));
        self.builder.check_terms(windows.saturating_mul(width))?;
        for window in 0..windows {
            let arguments = lists.iter().flat_map(|(items, offset, collect)| {
                (0..*collect).map(move |at| items[(window * offset + at) % items.len()].clone())
            });
            self.instantiate(&template, &arguments.collect::<Vec<_>>())?;
        }
        Ok(())
    }

    fn instantiate(&mut self, template: &Abstract<'a>, arguments: &[Expr]) -> Result<()> {
        self.repeater.start_row(
            template.element.offset,
            [&template.fixed, arguments],
            &self.builder,
        );
        if !self.repeater.replay(&mut self.builder)?
            && self.state(&template.element, arguments, template.numbered)?
        {
            self.repeater.record(&self.builder);
        }
        Ok(())
    }

    fn intension(&mut self, element: &Element<'a>) -> Result<()> {
        let cursor = &mut Cursor::new(&element.child_or_self("function").text);
        let mut terms = Terms::new(&self.variables);
        self.repeater.start_call(cursor, &self.builder, |cursor, items| terms.refer(cursor, items));
        if !(cursor.at_end() && self.repeater.replay(&mut self.builder)?)
            && self.state(element, &[], 0)?
        {
            self.repeater.record(&self.builder);
        }
        Ok(())
    }

    /// Adds the constraints of one element, and says whether like arguments would give like forms.
    fn state(
        &mut self,
        element: &Element<'a>,
        arguments: &[Expr],
        numbered: usize,
    ) -> Result<bool> {
        let terms = Terms::with_arguments(&self.variables, arguments, numbered);
        let mut statement =
            constraints::Statement::new(terms, &mut self.tables, self.builder.model());
        let conditions = statement.conditions(element)?;
        let repeatable = !statement.unrepeatable;
        for condition in conditions {
            self.builder.add(condition)?;
        }
        Ok(repeatable)
    }

    fn annotations(&mut self, annotations: &Element) -> Result<()> {
        if let Some(decision) = annotations.find("decision") {
            let items = Terms::new(&self.variables).values(decision)?;
            self.builder.set_decisions(&items.iter().filter_map(Expr::as_var).collect::<Vec<_>>());
        }
        Ok(())
    }
}

impl<'a> Abstract<'a> {
    fn new(element: Element<'a>, variables: &Variables) -> Result<Self> {
        let mut fixed = Vec::new();
        Terms::new(variables).mentions(&element, &mut fixed)?;
        Ok(Self { numbered: count_parameters(&element), element, fixed })
    }
}

fn count_parameters(element: &Element) -> usize {
    let numbers = element.text.split('%').skip(1).filter_map(|after| {
        after.split(|letter: char| !letter.is_ascii_digit()).next()?.parse::<u32>().ok()
    });
    let nested = element.children.iter().map(count_parameters);
    numbers.map(|number| number as usize + 1).chain(nested).max().unwrap_or(0)
}
