//! The memory that holds the rows.
//!
//! A page holds blocks of one shape, end to end. The driver's loops therefore repeat the same trip
//! counts, and it reads memory in order. Only a shape's last page has room, and pages are small,
//! so no edit copies much.

use alloc::borrow::ToOwned;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::mem;
use core::ops::Range;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::line::{Line, lanes};
use super::reuse::clone_by_field;
use crate::rule::Mode;
use crate::simd::{BLOCK, prefetch};

/// The most rows in a page, unless one block needs more.
const PAGE_ROWS: usize = 256;

/// A number of rows for each mode.
pub(super) type Heights = [u32; 4];

/// What the blocks of a page have in common. Shapes sort by level first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Shape {
    pub level: i32,
    pub heights: Heights,
}

impl Shape {
    #[inline]
    pub fn rows(self) -> usize {
        self.heights.iter().sum::<u32>() as usize
    }

    /// The first row of a mode's stack.
    #[inline]
    pub fn bottom(self, mode: Mode) -> u32 {
        self.heights[..mode as usize].iter().sum()
    }

    fn blocks_in_a_page(self) -> usize {
        (PAGE_ROWS / self.rows()).max(1)
    }
}

#[derive(Debug, Default)]
pub(super) struct Page {
    pub shape: Shape,
    /// Each block's number, which is its first channel divided by 16.
    pub blocks: Vec<u16>,
    /// The page that the driver takes after this one.
    pub next: Option<u32>,
}

clone_by_field!(Page { shape, blocks, next });

/// Where a block lies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Place {
    page: u32,
    block: u32,
}

/// Where a row lies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Row {
    pub page: u32,
    pub index: u32,
}

/// Consecutive rows of one page.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rows {
    pub first: Row,
    pub count: u32,
}

impl Rows {
    /// How far `row` is from the first of these, if it is one of them.
    pub fn offset_of(self, row: Row) -> Option<u32> {
        let offset = row.index.wrapping_sub(self.first.index);
        (row.page == self.first.page && offset < self.count).then_some(offset)
    }

    pub fn at(self, offset: u32) -> Row {
        Row { index: self.first.index + offset, ..self.first }
    }

    fn lines(self, lines_per_row: usize) -> Range<usize> {
        let first = self.first.index as usize;
        first * lines_per_row..(first + self.count as usize) * lines_per_row
    }
}

/// A copy of some rows, held while their inputs move.
#[derive(Debug, Default)]
pub(super) struct Saved {
    values: Vec<Line>,
    weights: Vec<Line>,
}

/// A block that moved to fill the place of a removed one.
pub(super) struct Moved {
    pub number: u16,
    pub from: Rows,
}

#[derive(Debug)]
pub(super) struct Pages {
    /// The 4-byte words in a value, which is also the lines in a row of values.
    pub words: usize,
    // These three are indexed by page. Separate tables keep the one that a write reads small.
    pub values: Vec<Vec<Line>>,
    pub weights: Vec<Vec<Line>>,
    pub pages: Vec<Page>,
    /// The first page in `order`. The driver follows `next` from here, which is faster than walking
    /// the map.
    pub first: Option<u32>,
    unused: Vec<u32>,
    /// The pages in use, by their shape and then by their rank among the pages of that shape.
    order: BTreeMap<(Shape, u32), u32>,
}

clone_by_field!(Pages { words, values, weights, pages, first, unused; order });

/// Appends `more` zeroed lines. Capacity doubles as usual, but never passes `most`.
fn grow(lines: &mut Vec<Line>, more: usize, most: usize) {
    let length = lines.len() + more;
    if length > lines.capacity() {
        lines.reserve_exact((2 * lines.len()).clamp(length, most) - lines.len());
    }
    lines.resize(length, Line::zeroed());
}

/// Moves the lines in `from`, which end their page, to `to`.
fn move_last(column: &mut [Vec<Line>], from: (u32, Range<usize>), to: (u32, Range<usize>)) {
    let (from_page, to_page, start) = (from.0 as usize, to.0 as usize, from.1.start);
    match column.get_disjoint_mut([from_page, to_page]) {
        Ok([source, target]) => target[to.1].copy_from_slice(&source[from.1]),
        Err(_) => column[to_page].copy_within(from.1, to.1.start),
    }
    column[from_page].truncate(start);
}

impl Pages {
    pub fn new(words: usize) -> Self {
        let (values, weights, pages, first, unused, order) = Default::default();
        Self { words, values, weights, pages, first, unused, order }
    }

    pub fn shape(&self, place: Place) -> Shape {
        self.pages[place.page as usize].shape
    }

    /// Prefetches the first lines of a page.
    #[inline(always)]
    pub fn prefetch_start(&self, page: usize) {
        prefetch(self.pages[page].blocks.as_ptr());
        for line in 0..4 {
            prefetch(self.values[page].as_ptr().wrapping_add(line));
            prefetch(self.weights[page].as_ptr().wrapping_add(line));
        }
    }

    /// All of a block's rows.
    pub fn rows(&self, place: Place) -> Rows {
        let count = self.shape(place).rows() as u32;
        Rows { first: Row { page: place.page, index: place.block * count }, count }
    }

    /// A block's rows of one mode.
    pub fn stack(&self, place: Place, mode: Mode) -> Rows {
        let shape = self.shape(place);
        Rows { first: self.rows(place).at(shape.bottom(mode)), count: shape.heights[mode as usize] }
    }

    /// The number and the level of the block that `row` belongs to.
    pub fn block_of(&self, row: Row) -> (u16, i32) {
        let Page { shape, blocks, .. } = &self.pages[row.page as usize];
        (blocks[row.index as usize / shape.rows()], shape.level)
    }

    /// The rank and the index of a shape's last page.
    fn last_page(&self, shape: Shape) -> Option<(u32, u32)> {
        let (&(_, rank), &page) = self.order.range((shape, 0)..=(shape, u32::MAX)).next_back()?;
        Some((rank, page))
    }

    /// The link that leads to the first page from `key` on.
    fn link_to(&mut self, key: (Shape, u32)) -> &mut Option<u32> {
        match self.order.range(..key).next_back() {
            Some((_, &before)) => &mut self.pages[before as usize].next,
            None => &mut self.first,
        }
    }

    fn open_page(&mut self, shape: Shape, rank: u32) -> u32 {
        let page = self.unused.pop().unwrap_or_else(|| {
            self.values.push(Vec::new());
            self.weights.push(Vec::new());
            self.pages.push(Page::default());
            self.pages.len() as u32 - 1
        });
        let next = self.link_to((shape, rank)).replace(page);
        self.pages[page as usize] = Page { shape, blocks: Vec::new(), next };
        self.order.insert((shape, rank), page);
        page
    }

    /// Adds a block whose weights are all zero.
    pub fn insert(&mut self, shape: Shape, number: u16) -> Place {
        let most = shape.blocks_in_a_page();
        let page = match self.last_page(shape) {
            Some((_, page)) if self.pages[page as usize].blocks.len() < most => page,
            full => self.open_page(shape, full.map_or(0, |(rank, _)| rank + 1)),
        };
        let (index, rows) = (page as usize, shape.rows());
        grow(&mut self.values[index], rows * self.words, most * rows * self.words);
        grow(&mut self.weights[index], rows, most * rows);
        self.pages[index].blocks.push(number);
        Place { page, block: self.pages[index].blocks.len() as u32 - 1 }
    }

    /// Removes a block, and moves the last one of its shape into its place.
    pub fn remove(&mut self, place: Place) -> Option<Moved> {
        let shape = self.shape(place);
        let (rank, page) = self.last_page(shape).expect("a block's shape has a page");
        let index = page as usize;
        let number = self.pages[index].blocks.pop().expect("a page in use has a block");
        let last = Place { page, block: self.pages[index].blocks.len() as u32 };
        let (from, to) = (self.rows(last), self.rows(place));
        for (column, lines) in [(&mut self.values, self.words), (&mut self.weights, 1)] {
            move_last(column, (page, from.lines(lines)), (place.page, to.lines(lines)));
        }
        if last.block == 0 {
            mem::take(&mut self.values[index]);
            mem::take(&mut self.weights[index]);
            *self.link_to((shape, rank)) = mem::take(&mut self.pages[index]).next;
            self.order.remove(&(shape, rank));
            self.unused.push(page);
        }
        (last != place).then(|| {
            self.pages[place.page as usize].blocks[place.block as usize] = number;
            Moved { number, from }
        })
    }

    pub fn clear_weights(&mut self, rows: Rows) {
        self.weights[rows.first.page as usize][rows.lines(1)].fill(Line::zeroed());
    }

    pub fn save(&self, rows: Rows, saved: &mut Saved) {
        let page = rows.first.page as usize;
        self.values[page][rows.lines(self.words)].clone_into(&mut saved.values);
        self.weights[page][rows.lines(1)].clone_into(&mut saved.weights);
    }

    /// Copies the inputs in the lanes `live` from row `offset` of `saved` to `row`.
    pub fn restore(&mut self, saved: &Saved, offset: u32, row: Row, live: u16) {
        let (words, offset) = (self.words, offset as usize);
        let (page, index) = (row.page as usize, row.index as usize);
        self.weights[page][index].take(&saved.weights[offset], live);
        if words == 1 {
            return self.values[page][index].take(&saved.values[offset], live);
        }
        let from: &[u32] = cast_slice(&saved.values[offset * words..]);
        let to: &mut [u32] = cast_slice_mut(&mut self.values[page][index * words..]);
        for lane in lanes(live) {
            to[lane * words..][..words].copy_from_slice(&from[lane * words..][..words]);
        }
    }

    #[inline]
    pub fn fill_weights(&mut self, row: Row, live: u16, weight: f32) {
        let weights = &mut self.weights[row.page as usize][row.index as usize];
        weights.take(&Line([weight.to_bits(); BLOCK]), live);
    }

    pub fn shrink_to_fit(&mut self) {
        self.values.iter_mut().chain(&mut self.weights).for_each(Vec::shrink_to_fit);
        self.pages.iter_mut().for_each(|page| page.blocks.shrink_to_fit());
    }
}
