//! DIMACS CNF.
//!
//! Variables may exceed the header's number. The last clause may end with a line break in place of
//! its 0. With neither, or with fewer clauses than the header declares, the file is cut off.

use votary_model::{Builder, Domain, Indexing, VarId};

use crate::Instance;
use crate::cursor::Cursor;
use crate::error::{Result, fault};
use crate::instance::Notation;

pub(crate) fn read(text: &str) -> Result<Instance> {
    let mut cursor = Cursor::with_comments(text, b'c');
    let builder = formula(&mut cursor).map_err(|fault| fault.at(cursor.offset()))?;
    Ok(Instance { model: builder.finish(), notation: Notation::Literals })
}

/// The formula as a strict parser needs it, unless `text` is so already.
pub(crate) fn tidy(text: &str, is_as_saved: bool) -> Result<Option<String>> {
    let mut cursor = Cursor::with_comments(text, b'c');
    tidied(&mut cursor, is_as_saved).map_err(|fault| fault.at(cursor.offset()))
}

fn tidied(cursor: &mut Cursor, is_as_saved: bool) -> Result<Option<String>> {
    let whole = cursor.clone();
    let (declared_variables, declared_clauses) = header(cursor)?;
    let mut body = cursor.clone();
    let (mut n_variables, mut n_clauses, mut last) = (declared_variables, 0, 0);
    while has_literal(cursor) {
        last = cursor.integer()?;
        n_variables = n_variables.max(number(last));
        n_clauses += usize::from(last == 0);
    }
    let as_declared = (n_variables, n_clauses) == (declared_variables, declared_clauses);
    if is_as_saved && as_declared && last == 0 && cursor.at_end() {
        return Ok(None);
    }
    // What may be forgiven is the reader's to say.
    *cursor = whole;
    let n_clauses = formula(cursor)?.model().n_constraints();
    let mut tidy = format!("p cnf {n_variables} {n_clauses}\n");
    while has_literal(&mut body) {
        let literal = body.integer()?;
        tidy.extend([itoa::Buffer::new().format(literal), if literal == 0 { "\n" } else { " " }]);
    }
    Ok(Some(if last == 0 { tidy } else { tidy + "0\n" }))
}

fn formula(cursor: &mut Cursor) -> Result<Builder> {
    let (n_variables, n_clauses) = header(cursor)?;
    let start = cursor.clone();
    let new_builder = || Builder::for_text(start.rest().len());
    let mut builder = new_builder();
    if !clauses(cursor, n_variables, &mut builder)? {
        // Generators often understate the number of variables, and solvers let it pass.
        let mut highest = 0;
        *cursor = start.clone();
        while has_literal(cursor) {
            highest = Builder::cells(&[highest.max(number(cursor.integer()?))])?;
        }
        (*cursor, builder) = (start.clone(), new_builder());
        clauses(cursor, highest, &mut builder)?;
    }
    let found = builder.model().n_constraints();
    if found < n_clauses {
        return Err(fault!(
            "the file is cut off: it declares {n_clauses} clauses and holds {found}"
        ));
    }
    Ok(builder)
}

/// Adds the variables and clauses, unless a literal is past `n_variables`.
fn clauses(cursor: &mut Cursor, n_variables: usize, builder: &mut Builder) -> Result<bool> {
    let boolean = builder.domain(Domain::boolean());
    builder.array("x", &[n_variables], Indexing::Suffix, boolean)?;
    let mut clause = Vec::new();
    while has_literal(cursor) {
        let literal = cursor.integer()?;
        match number(literal) {
            0 => {
                builder.add_clause(&clause)?;
                clause.clear();
            }
            number if number > n_variables => return Ok(false),
            number => clause.push((VarId(number as u32 - 1), literal > 0)),
        }
    }
    if !clause.is_empty() {
        // The last 0 is often left out, and a file that was cut off hardly ends with a line break.
        if !cursor.follows_line_break() {
            return Err(fault!("the file is cut off: its last clause does not end with 0"));
        }
        builder.add_clause(&clause)?;
    }
    Ok(true)
}

/// The files of SATLIB end with a percent sign and a stray zero.
fn has_literal(cursor: &mut Cursor) -> bool {
    !matches!(cursor.peek(), None | Some(b'%'))
}

fn number(literal: i64) -> usize {
    literal.unsigned_abs().try_into().unwrap_or(usize::MAX)
}

fn header(cursor: &mut Cursor) -> Result<(usize, usize)> {
    let before = cursor.clone();
    if cursor.eat_keyword("p") {
        cursor.take_while(|byte| byte.is_ascii_whitespace());
        if cursor.eat_adjacent("cnf") {
            return Ok((cursor.natural()?, cursor.natural()?));
        }
    }
    *cursor = before;
    cursor.peek();
    Err(cursor.unexpected("the DIMACS header \"p cnf VARIABLES CLAUSES\""))
}
