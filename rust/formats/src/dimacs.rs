//! DIMACS CNF.

use votary_model::{Builder, Domain, Indexing, LimitError, VarId};

use crate::Instance;
use crate::cursor::Cursor;
use crate::error::{Result, fault};
use crate::instance::Notation;

pub(crate) fn read(text: &str) -> Result<Instance> {
    let mut cursor = Cursor::with_comments(text, b'c');
    let builder = formula(&mut cursor).map_err(|fault| fault.at(cursor.offset()))?;
    Ok(Instance { model: builder.finish(), notation: Notation::Literals })
}

fn formula(cursor: &mut Cursor) -> Result<Builder> {
    let (n_variables, n_clauses) = header(cursor)?;
    let mut builder = Builder::new();
    let boolean = builder.domain(Domain::boolean());
    builder.array("x", &[n_variables], Indexing::Suffix, boolean)?;

    let mut clause = Vec::new();
    // The files of SATLIB end with a percent sign and a stray zero.
    while !matches!(cursor.peek(), None | Some(b'%')) {
        let literal = cursor.integer()?;
        if literal == 0 {
            builder.add_clause(&clause)?;
            clause.clear();
            continue;
        }
        let number = u32::try_from(literal.unsigned_abs()).map_err(|_| LimitError::Variables)?;
        // Generators often understate the number of variables, and solvers let it pass.
        Builder::cells(&[number as usize])?;
        for undeclared in builder.model().n_variables()..number as usize {
            builder.variable(&format!("x{}", undeclared + 1), boolean)?;
        }
        clause.push((VarId(number - 1), literal > 0));
    }
    let found = builder.model().n_constraints();
    if found + usize::from(!clause.is_empty()) < n_clauses {
        return Err(fault!(
            "the file is cut off: it declares {n_clauses} clauses and holds {found}"
        ));
    }
    if !clause.is_empty() {
        return Err(fault!("the file is cut off: its last clause does not end with 0"));
    }
    Ok(builder)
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
