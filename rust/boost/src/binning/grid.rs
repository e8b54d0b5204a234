//! Finding bins by way of an even grid, whose cells hold so few edges that little search is left.

use super::MISSING;
use crate::Value;

/// The rows that are binned in all columns before moving on, so that they stay in the cache.
pub(super) const TILE_ROWS: usize = 64;

/// The last cell is that of the missing values.
const CELLS: usize = 1024;

/// A position's low byte says where in its cell it lies.
const STEPS: usize = 256;

#[derive(Clone, Debug)]
pub(super) struct Grid {
    axis: Axis,
    /// The high byte counts the edges before the cell. A position's low byte, added to the low
    /// byte here, carries just if it is past the cell's edge; 255 marks a cell that is searched.
    cells: [u16; CELLS],
    /// Padded with infinity, so that a search may look past the last.
    edges: [f64; 256 + 128],
    /// The halvings that the fullest cell takes.
    depth: u32,
    /// The edges that share their cell.
    n_crowded: usize,
}

impl Grid {
    pub fn new(edges: &[f64]) -> Self {
        let [even, logarithmic] = [false, true].map(|it| Self::on(Axis::new(edges, it), edges));
        if logarithmic.n_crowded < even.n_crowded { logarithmic } else { even }
    }

    fn on(axis: Axis, edges: &[f64]) -> Self {
        let (mut cells, mut padded) = ([u16::from(MISSING) << 8; CELLS], [f64::INFINITY; _]);
        padded[..edges.len()].copy_from_slice(edges);
        let positions = Vec::from_iter(edges.iter().map(|&edge| parted(axis.position(edge))));
        let (mut next, mut before, mut most, mut n_crowded) = (0, 0, 0, 0);
        for inside in positions.chunk_by(|first, second| first.0 == second.0) {
            let cell = usize::from(inside[0].0);
            cells[next..=cell].fill(before << 8);
            cells[cell] += u16::from(if inside.len() == 1 { !inside[0].1 } else { u8::MAX });
            (next, before, most) = (cell + 1, before + inside.len() as u16, most.max(inside.len()));
            n_crowded += inside.len() - 1;
        }
        cells[next..CELLS - 1].fill(before << 8);
        Self { axis, cells, edges: padded, depth: usize::BITS - most.leading_zeros(), n_crowded }
    }

    #[inline(always)]
    pub fn bins<T: Value>(&self, values: &[T; TILE_ROWS]) -> [u8; TILE_ROWS] {
        let (mut positions, mut cells) = ([0; TILE_ROWS], [0; TILE_ROWS]);
        positions.iter_mut().zip(values).for_each(|(at, &it)| *at = self.axis.position(it.into()));
        let (mut places, mut steps) = ([0; TILE_ROWS], [0; TILE_ROWS]);
        for (row, position) in positions.into_iter().enumerate() {
            (places[row], steps[row]) = parted(position);
        }
        let quarters = cells.as_chunks_mut::<4>().0.iter_mut().zip(places.as_chunks::<4>().0);
        for (cells, places) in quarters {
            // Hidden from the compiler, or it would turn these look-ups into slow vector code.
            for (cell, place) in cells.iter_mut().zip(std::hint::black_box(places)) {
                *cell = self.cells[usize::from(*place) % CELLS];
            }
        }
        let (cells, mut bins, mut unsure) = (std::hint::black_box(&cells), [0; TILE_ROWS], 0u8);
        let is_unsure = |row: usize| (cells[row] as u8 == !steps[row]) | (cells[row] as u8 == 255);
        for row in 0..TILE_ROWS {
            bins[row] = ((cells[row] + u16::from(steps[row])) >> 8) as u8;
            unsure |= u8::from(is_unsure(row));
        }
        if unsure != 0 {
            let mut rows =
                (0..TILE_ROWS).fold(0, |all, row| all | u64::from(is_unsure(row)) << row);
            while rows != 0 {
                let row = rows.trailing_zeros() as usize;
                bins[row] = self.search((cells[row] >> 8) as u8, values[row].into());
                rows &= rows - 1;
            }
        }
        bins
    }

    #[inline(always)]
    fn search(&self, mut bin: u8, value: f64) -> u8 {
        for step in (0..self.depth).rev().map(|level| 1u8 << level) {
            bin += step * u8::from(self.edges[usize::from(bin) + usize::from(step - 1)] < value);
        }
        bin
    }
}

/// A position's cell and step. No step is the last, which would tie with a cell of no edge.
#[inline(always)]
fn parted(position: u32) -> (u16, u8) {
    ((position >> 8) as u16, (position as u8).min(u8::MAX - 1))
}

/// Spreads a column's edges over the cells. A greater value never gets an earlier position.
///
/// It works in single precision, of which a vector holds twice as much.
#[derive(Clone, Copy, Debug)]
struct Axis {
    is_logarithmic: bool,
    origin: f32,
    scale: f32,
    offset: f32,
}

impl Axis {
    /// The room on each side of the edges, so that the values beyond them tie with none.
    const MARGIN: f32 = (STEPS / 2) as f32;
    const END: f32 = ((CELLS - 1) * STEPS) as f32;

    fn new(edges: &[f64], is_logarithmic: bool) -> Self {
        let ends = [edges.first(), edges.last()].map(|end| *end.unwrap_or(&0.0));
        let origin = if is_logarithmic || ends[0].abs() > 1e38 { 0.0 } else { ends[0] as f32 };
        let axis = Self { is_logarithmic, origin, scale: 1.0, offset: 0.0 };
        let [first, last] = ends.map(|end| axis.place(end));
        let span = if last > first { last - first } else { (origin + first).abs() };
        let scale = (Self::END - 2.0 * Self::MARGIN) / span;
        let offset = Self::MARGIN - first * scale;
        if scale.is_normal() && offset.is_finite() { Self { scale, offset, ..axis } } else { axis }
    }

    #[inline(always)]
    fn place(self, value: f64) -> f32 {
        if !self.is_logarithmic {
            return (value - f64::from(self.origin)) as f32;
        }
        // A float's bits rise about as its logarithm. Without its sign, minus zero is zero.
        let value = value as f32;
        (value.abs().to_bits() as i32 as f32).copysign(value)
    }

    #[inline(always)]
    fn position(self, value: f64) -> u32 {
        const LAST: f32 = Axis::END - 1.0;
        // Added to a smaller number, it leaves the nearest integer in the low bits.
        const ROUNDER: f32 = (1 << 23) as f32;
        let position = self.place(value) * self.scale + self.offset;
        let position = if position > 0.0 { position } else { 0.0 };
        let position = if position < LAST { position } else { LAST };
        let position = if value.is_nan() { Self::END } else { position };
        (position + ROUNDER).to_bits() - ROUNDER.to_bits()
    }
}
