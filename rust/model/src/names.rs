//! Variables' names. An array stores one name, and its cells are named on demand.

use crate::VarId;

/// How the cells of an array are named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indexing {
    /// `x[0][1]`, from zero.
    Brackets,
    /// `x[0,1]`, from zero.
    Commas,
    /// `x[1,2]`, from one.
    CommasFromOne,
    /// `x1`, from one.
    Suffix,
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub shape: Box<[usize]>,
    pub indexing: Indexing,
    /// The cell of each variable, where some cells have none.
    pub cells: Option<Box<[u32]>>,
}

/// A variable, or an array of consecutive ones.
#[derive(Clone, Debug)]
struct Declaration {
    first: VarId,
    name_end: usize,
    layout: Option<Box<Layout>>,
}

#[derive(Clone, Debug, Default)]
pub struct Names {
    text: String,
    declarations: Vec<Declaration>,
}

impl Names {
    pub fn declare(&mut self, first: VarId, name: &str, layout: Option<Layout>) {
        self.text.push_str(name);
        let layout = layout.map(Box::new);
        self.declarations.push(Declaration { first, name_end: self.text.len(), layout });
    }

    pub fn of(&self, var: VarId) -> String {
        let at = self.declarations.partition_point(|declaration| declaration.first <= var) - 1;
        let declaration = &self.declarations[at];
        let start = at.checked_sub(1).map_or(0, |previous| self.declarations[previous].name_end);
        let name = &self.text[start..declaration.name_end];
        let Some(layout) = &declaration.layout else { return name.to_owned() };

        let offset = var.index() - declaration.first.index();
        let mut cell = layout.cells.as_ref().map_or(offset, |cells| cells[offset] as usize);
        let (origin, open, between, close) = match layout.indexing {
            Indexing::Brackets => (0, "[", "][", "]"),
            Indexing::Commas => (0, "[", ",", "]"),
            Indexing::CommasFromOne => (1, "[", ",", "]"),
            Indexing::Suffix => (1, "", "_", ""),
        };
        let mut indices = Vec::new();
        for length in layout.shape.iter().rev() {
            indices.push((cell % length + origin).to_string());
            cell /= length;
        }
        indices.reverse();
        format!("{name}{open}{}{close}", indices.join(between))
    }
}
