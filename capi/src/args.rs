//! The one place where a caller's pointers are checked and become references.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::{fmt, slice};

use crate::status::{Failure, Outcome, Status};

/// An argument, or one element of it, as a message names it.
#[derive(Clone, Copy)]
pub enum Label {
    Whole(&'static str),
    /// The array, the index, and a field with its dot or nothing.
    Element(&'static str, usize, &'static str),
}

impl From<&'static str> for Label {
    fn from(name: &'static str) -> Self {
        Self::Whole(name)
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(name) => write!(f, "`{name}`"),
            Self::Element(array, index, field) => write!(f, "`{array}[{index}]{field}`"),
        }
    }
}

/// What is wrong with an argument.
enum Fault {
    Null,
    Misaligned { address: usize, alignment: usize },
    Impossible { count: usize },
    Overlaps { output: Label },
    Unknown { value: u32, of_type: &'static str },
}

impl Fault {
    /// The name goes on in parts. Passed whole, it would be built in memory before every check.
    #[inline(always)]
    fn of(self, name: Label) -> Failure {
        match name {
            Label::Whole(name) => self.report(name, None, ""),
            Label::Element(array, index, field) => self.report(array, Some(index), field),
        }
    }

    #[cold]
    #[inline(never)]
    fn report(self, name: &'static str, index: Option<usize>, field: &'static str) -> Failure {
        let name = index.map_or(Label::Whole(name), |index| Label::Element(name, index, field));
        match self {
            Self::Null => Status::BAD_POINTER.because(format_args!("{name} is null")),
            Self::Misaligned { address, alignment } => Status::BAD_POINTER.because(format_args!(
                "{name} is at {address:#x}, but must be aligned to {alignment} bytes"
            )),
            Self::Impossible { count } => Status::WRONG_LENGTH
                .because(format_args!("{name} has length {count}, which no array can have")),
            Self::Overlaps { output } => {
                Status::OVERLAP.because(format_args!("{name} overlaps {output}"))
            }
            Self::Unknown { value, of_type } => Status::UNKNOWN_ENUM
                .because(format_args!("{name} is {value}, which is not a {of_type}")),
        }
    }
}

/// The addresses of an argument.
#[derive(Clone, Copy)]
struct Extent {
    name: Label,
    start: usize,
    end: usize,
}

/// The first few arguments of a call that it reads, or that it changes.
#[derive(Default)]
struct Borrows {
    first: [Cell<Option<Extent>>; 6],
    count: Cell<usize>,
}

impl Borrows {
    #[inline(always)]
    fn push(&self, extent: Extent) {
        self.first.get(self.count.get()).inspect(|place| place.set(Some(extent)));
        self.count.set(self.count.get() + 1);
    }

    #[inline(always)]
    fn overlap(&self, with: Extent) -> Option<Label> {
        let mut known = self.first.iter().map_while(Cell::get);
        known.find(|own| own.start < with.end && with.start < own.end).map(|own| own.name)
    }
}

/// Checks one call's pointers, and borrows them for that call.
///
/// Each borrow is compared with the outputs, and an output with the inputs too. So outputs must be
/// borrowed before the items of a long list, which then cost a few comparisons each.
pub struct Args {
    inputs: Borrows,
    outputs: Borrows,
}

impl Args {
    /// # Safety
    /// Each aligned, non-null pointer given to a method must lead to as many values as its count
    /// says, which stay valid while this lives. Meanwhile no other thread may write to them, or
    /// read the outputs.
    #[inline(always)]
    pub unsafe fn new() -> Self {
        Self { inputs: Borrows::default(), outputs: Borrows::default() }
    }

    /// The addresses of a non-empty array that is aligned and clear of the outputs so far.
    #[inline(always)]
    fn check<T>(&self, name: Label, pointer: *const T, count: usize) -> Outcome<Extent> {
        let start = pointer.addr();
        let end = start.wrapping_add(count.wrapping_mul(size_of::<T>()));
        let fault = if pointer.is_null() {
            Fault::Null
        } else if !pointer.is_aligned() {
            Fault::Misaligned { address: start, alignment: align_of::<T>() }
        } else if count > isize::MAX as usize / size_of::<T>() || end < start {
            Fault::Impossible { count }
        } else if let Some(output) = self.outputs.overlap(Extent { name, start, end }) {
            Fault::Overlaps { output }
        } else {
            return Ok(Extent { name, start, end });
        };
        Err(fault.of(name))
    }

    #[inline(always)]
    #[expect(clippy::mut_from_ref, reason = "it refuses any overlap with another borrow")]
    pub fn write<T>(&self, name: Label, pointer: *mut T, count: usize) -> Outcome<&mut [T]> {
        if count == 0 {
            return Ok(&mut []);
        }
        let has_room = |borrows: &Borrows| borrows.count.get() < borrows.first.len();
        assert!(has_room(&self.inputs) && has_room(&self.outputs), "an output comes too late");
        let extent = self.check(name, pointer, count)?;
        if let Some(input) = self.inputs.overlap(extent) {
            return Err(Fault::Overlaps { output: name }.of(input));
        }
        self.outputs.push(extent);
        // SAFETY: it was found aligned, of a possible size and clear of every other borrow, and
        // `check` keeps later ones clear of it. The caller of `new` vouches for the memory.
        Ok(unsafe { slice::from_raw_parts_mut(pointer, count) })
    }

    #[inline(always)]
    pub fn read<T>(
        &self,
        name: impl Into<Label>,
        pointer: *const T,
        count: usize,
    ) -> Outcome<&[T]> {
        if count == 0 {
            return Ok(&[]);
        }
        self.inputs.push(self.check(name.into(), pointer, count)?);
        // SAFETY: `check` found it aligned, of a possible size and clear of the outputs, and `write`
        // keeps later ones clear of it. The caller of `new` vouches for the memory.
        Ok(unsafe { slice::from_raw_parts(pointer, count) })
    }

    /// As `read`, for an array that may be null.
    #[inline(always)]
    pub fn optional<T>(
        &self,
        name: impl Into<Label>,
        pointer: *const T,
        count: usize,
    ) -> Outcome<Option<&[T]>> {
        (!pointer.is_null()).then(|| self.read(name, pointer, count)).transpose()
    }

    pub fn text(&self, name: impl Into<Label>, pointer: *const c_char) -> Outcome<&str> {
        let name = name.into();
        self.check(name, pointer, 1)?;
        // SAFETY: it is not null, and the caller of `new` vouches that a NUL ends it.
        let length = unsafe { CStr::from_ptr(pointer) }.count_bytes();
        utf8(name, &self.read(name, pointer.cast(), length + 1)?[..length])
    }

    pub fn list<T>(
        &self,
        name: &'static str,
        items: *const T,
        count: usize,
    ) -> Outcome<List<'_, T>> {
        Ok(List { args: self, name, items: self.read(name, items, count)? })
    }
}

/// An array whose items have pointers of their own to check.
pub struct List<'call, T> {
    pub args: &'call Args,
    pub name: &'static str,
    pub items: &'call [T],
}

impl<'call, T> List<'call, T> {
    /// Converts each item, and says in a refusal which one it was.
    pub fn map<U>(&self, mut convert: impl FnMut(&'call T) -> Outcome<U>) -> Outcome<Vec<U>> {
        let converted = self.items.iter().enumerate().map(|(index, item)| {
            convert(item).map_err(|failure| failure.within(Label::Element(self.name, index, "")))
        });
        converted.collect()
    }
}

impl<'call> List<'call, *const c_char> {
    pub fn texts(&self) -> Outcome<Vec<&'call str>> {
        let read = |(index, &text)| self.args.text(Label::Element(self.name, index, ""), text);
        self.items.iter().enumerate().map(read).collect()
    }
}

pub(crate) fn utf8(name: Label, bytes: &[u8]) -> Outcome<&str> {
    str::from_utf8(bytes).map_err(|error| {
        let valid = error.valid_up_to();
        Status::BAD_VALUE.because(format_args!("{name} is not UTF-8 at byte {valid}"))
    })
}

/// The failure for a number that is none of an enum's constants.
#[inline(always)]
pub(crate) fn unknown(name: impl Into<Label>, value: u32, of_type: &'static str) -> Failure {
    Fault::Unknown { value, of_type }.of(name.into())
}

/// Refuses bits that are none of a type's flags, of which `last` is the highest.
pub(crate) fn check_flags(name: &str, value: u32, last: u32, of_type: &str) -> Outcome {
    if value < 2 * last {
        return Ok(());
    }
    Err(Status::UNKNOWN_ENUM
        .because(format_args!("`{name}` is {value:#x}, which has bits that are not {of_type}")))
}

pub(crate) fn out_of_range(argument: &'static str, index: usize, count: usize) -> Failure {
    blendlane::Error::OutOfRange { argument, index, count }.into()
}

pub(crate) fn check_length(argument: &'static str, expected: usize, actual: usize) -> Outcome {
    let mismatch = || blendlane::Error::LengthMismatch { argument, expected, actual }.into();
    (expected == actual).then_some(()).ok_or_else(mismatch)
}
