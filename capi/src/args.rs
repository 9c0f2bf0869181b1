//! The boundary: the one place where a caller's pointers become references and panics stop.

use std::ffi::{CStr, c_char};
use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::slice;

use crate::status::{BlendlaneStatus, Failure, Outcome};

/// The body of an exported `unsafe` function, and of nothing else.
macro_rules! entry {
    ($body:expr) => {{
        // SAFETY: the exported function's caller keeps the header's rules, and the body gives
        // `Args` only that caller's pointers, with their counts.
        let args = unsafe { $crate::args::Args::new() };
        args.run($body)
    }};
}
pub(crate) use entry;

/// An argument, or one element of it, as a message names it.
#[derive(Clone, Copy)]
pub(crate) enum Name {
    Whole(&'static str),
    /// The array, the index, and a field with its dot or nothing.
    Element(&'static str, usize, &'static str),
}

impl From<&'static str> for Name {
    fn from(name: &'static str) -> Self {
        Self::Whole(name)
    }
}

impl fmt::Display for Name {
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
    Overlaps { output: &'static str },
    Unknown { value: u32, of_type: &'static str },
}

impl Fault {
    /// The name goes on in parts. Passed whole, it would be built in memory before every check.
    #[inline(always)]
    fn of(self, name: Name) -> Failure {
        match name {
            Name::Whole(name) => self.report(name, None, ""),
            Name::Element(array, index, field) => self.report(array, Some(index), field),
        }
    }

    #[cold]
    #[inline(never)]
    fn report(self, name: &'static str, index: Option<usize>, field: &'static str) -> Failure {
        let name = index.map_or(Name::Whole(name), |index| Name::Element(name, index, field));
        match self {
            Self::Null => BlendlaneStatus::BAD_POINTER.because(format_args!("{name} is null")),
            Self::Misaligned { address, alignment } => BlendlaneStatus::BAD_POINTER.because(
                format_args!("{name} is at {address:#x}, but must be aligned to {alignment} bytes"),
            ),
            Self::Impossible { count } => BlendlaneStatus::WRONG_LENGTH
                .because(format_args!("{name} has length {count}, which no array can have")),
            Self::Overlaps { output } => {
                BlendlaneStatus::OVERLAP.because(format_args!("{name} overlaps `{output}`"))
            }
            Self::Unknown { value, of_type } => BlendlaneStatus::UNKNOWN_ENUM
                .because(format_args!("{name} is {value}, which is not a {of_type}")),
        }
    }
}

/// The addresses of an argument that the call changes. The default overlaps nothing.
#[derive(Clone, Copy, Default)]
struct Output {
    name: &'static str,
    start: usize,
    end: usize,
}

/// The most arguments that one function changes.
const MAX_OUTPUTS: usize = 3;

/// Checks one call's pointers and borrows them for that call.
///
/// Outputs must be borrowed first. Each later borrow is then compared with a few outputs only,
/// however many inputs there are. Inlined, a check is a few comparisons, and names cost nothing.
pub(crate) struct Args<'call> {
    outputs: [Output; MAX_OUTPUTS],
    output_count: usize,
    has_inputs: bool,
    call: PhantomData<&'call mut &'call ()>,
}

impl<'call> Args<'call> {
    /// # Safety
    /// Each aligned, non-null pointer given to a method must lead to as many values as its count
    /// says, which stay valid until `run` returns. Meanwhile no other thread may write to them, or
    /// read the outputs.
    #[inline(always)]
    pub unsafe fn new() -> Self {
        Self { outputs: Default::default(), output_count: 0, has_inputs: false, call: PhantomData }
    }

    #[inline(always)]
    pub fn run(mut self, body: impl FnOnce(&mut Self) -> Outcome) -> BlendlaneStatus {
        let outcome = catch_unwind(AssertUnwindSafe(|| body(&mut self))).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref().copied()).unwrap_or("no message");
            Err(BlendlaneStatus::INTERNAL.because(format_args!("a bug in blendlane: {text}")))
        });
        outcome.map_or_else(|Failure(status)| status, |()| BlendlaneStatus::OK)
    }

    /// The addresses of a non-empty array that is aligned and clear of the outputs so far.
    #[inline(always)]
    fn check<T>(&self, name: Name, pointer: *const T, count: usize) -> Outcome<[usize; 2]> {
        let start = pointer.addr();
        let end = start.wrapping_add(count.wrapping_mul(size_of::<T>()));
        let [first, second, third] = &self.outputs;
        let overlaps = |output: &Output| start < output.end && output.start < end;
        let fault = if pointer.is_null() {
            Fault::Null
        } else if !pointer.is_aligned() {
            Fault::Misaligned { address: start, alignment: align_of::<T>() }
        } else if count > isize::MAX as usize / size_of::<T>() || end < start {
            Fault::Impossible { count }
        } else if overlaps(first) {
            Fault::Overlaps { output: first.name }
        } else if overlaps(second) {
            Fault::Overlaps { output: second.name }
        } else if overlaps(third) {
            Fault::Overlaps { output: third.name }
        } else {
            return Ok([start, end]);
        };
        Err(fault.of(name))
    }

    /// Checks an array as an output.
    #[inline(always)]
    fn reserve<T>(&mut self, name: &'static str, pointer: *const T, count: usize) -> Outcome {
        assert!(!self.has_inputs, "an output must be borrowed before the inputs");
        let [start, end] =
            if count == 0 { [0, 0] } else { self.check(name.into(), pointer, count)? };
        self.outputs[self.output_count] = Output { name, start, end };
        self.output_count += 1;
        Ok(())
    }

    #[inline(always)]
    pub fn write<T>(
        &mut self,
        name: &'static str,
        pointer: *mut T,
        count: usize,
    ) -> Outcome<&'call mut [T]> {
        self.reserve(name, pointer, count)?;
        if count == 0 {
            return Ok(&mut []);
        }
        // SAFETY: `reserve` found it aligned, of a possible size and clear of every other borrow,
        // and keeps later ones clear of it. The caller of `new` vouches for the memory.
        Ok(unsafe { slice::from_raw_parts_mut(pointer, count) })
    }

    #[inline(always)]
    pub fn read<T>(
        &mut self,
        name: impl Into<Name>,
        pointer: *const T,
        count: usize,
    ) -> Outcome<&'call [T]> {
        self.has_inputs = true;
        if count == 0 {
            return Ok(&[]);
        }
        self.check(name.into(), pointer, count)?;
        // SAFETY: `check` found it aligned, of a possible size and clear of the outputs, and
        // `reserve` takes no more of those. The caller of `new` vouches for the memory.
        Ok(unsafe { slice::from_raw_parts(pointer, count) })
    }

    #[inline(always)]
    pub fn get<T>(&mut self, name: impl Into<Name>, pointer: *const T) -> Outcome<&'call T> {
        Ok(&self.read(name, pointer, 1)?[0])
    }

    #[inline(always)]
    pub fn optional<T>(
        &mut self,
        name: impl Into<Name>,
        pointer: *const T,
    ) -> Outcome<Option<&'call T>> {
        (!pointer.is_null()).then(|| self.get(name, pointer)).transpose()
    }

    /// An array that may be null.
    #[inline(always)]
    pub fn mask(
        &mut self,
        name: impl Into<Name>,
        pointer: *const f32,
        count: usize,
    ) -> Outcome<Option<&'call [f32]>> {
        (!pointer.is_null()).then(|| self.read(name, pointer, count)).transpose()
    }

    #[inline(always)]
    pub fn get_mut<T>(&mut self, name: &'static str, pointer: *mut T) -> Outcome<&'call mut T> {
        Ok(&mut self.write(name, pointer, 1)?[0])
    }

    /// An object that decides the type of an output, and so must come before it.
    #[inline(always)]
    pub fn get_before_outputs<T>(
        &mut self,
        name: &'static str,
        pointer: *const T,
    ) -> Outcome<&'call T> {
        self.reserve(name, pointer, 1)?;
        // SAFETY: as in `write`, and this borrow only reads.
        Ok(unsafe { &*pointer })
    }

    /// The place for a single result, which may hold anything until then.
    #[inline(always)]
    pub fn out<T>(&mut self, pointer: *mut T) -> Outcome<&'call mut MaybeUninit<T>> {
        self.get_mut("out", pointer.cast())
    }

    /// Fills `out` with what `make` gives, unless that fails.
    #[inline(always)]
    pub fn answer<T: 'call>(
        &mut self,
        out: *mut T,
        make: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome {
        self.out(out)?.write(make(self)?);
        Ok(())
    }

    /// Fills `out` with what `ask` finds in an object.
    #[inline(always)]
    pub fn query<O: 'call, T: 'call>(
        &mut self,
        name: &'static str,
        object: *const O,
        out: *mut T,
        ask: impl FnOnce(&'call O) -> Outcome<T>,
    ) -> Outcome {
        self.answer(out, |args| ask(args.get(name, object)?))
    }

    /// Fills the array `out` with the items that `make` gives, which must be as many.
    pub fn list<T: 'call, Items: IntoIterator<Item = T, IntoIter: ExactSizeIterator>>(
        &mut self,
        out: *mut T,
        count: usize,
        make: impl FnOnce(&mut Self) -> Outcome<Items>,
    ) -> Outcome {
        let out = self.write("out", out.cast::<MaybeUninit<T>>(), count)?;
        let items = make(self)?.into_iter();
        check_length("out", items.len(), count)?;
        for (place, item) in out.iter_mut().zip(items) {
            place.write(item);
        }
        Ok(())
    }

    /// Hands the object that `make` gives to the caller.
    pub fn create<T: Send + 'call>(
        &mut self,
        out: *mut *mut T,
        make: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome {
        self.answer(out, |args| Ok(Box::into_raw(Box::new(make(args)?))))
    }

    pub fn destroy<T>(&mut self, object: *mut T) -> Outcome {
        if !object.is_null() {
            self.check("object".into(), object, 1)?;
            // SAFETY: the caller of `new` vouches that it is a live object, which only `create`
            // makes, and gives it up with this call.
            drop(unsafe { Box::from_raw(object) });
        }
        Ok(())
    }

    /// Initial values, or `None` when they are in `out` itself, and `out`.
    #[inline(always)]
    pub fn initial_and_out<T>(
        &mut self,
        initial: *const T,
        out: *mut T,
        count: usize,
    ) -> Outcome<(Option<&'call [T]>, &'call mut [T])> {
        let separate = initial != out;
        let out = self.write("out", out, count)?;
        Ok((separate.then(|| self.read("initial", initial, count)).transpose()?, out))
    }

    pub fn text(&mut self, name: impl Into<Name>, pointer: *const c_char) -> Outcome<&'call str> {
        let name = name.into();
        self.read(name, pointer, 1)?;
        // SAFETY: it is not null, and the caller of `new` vouches that a NUL ends it.
        let text = unsafe { CStr::from_ptr(pointer) };
        self.check(name, pointer, text.count_bytes() + 1)?;
        text.to_str().map_err(|error| {
            let valid = error.valid_up_to();
            BlendlaneStatus::BAD_VALUE.because(format_args!("{name} is not UTF-8 at byte {valid}"))
        })
    }

    pub fn texts(
        &mut self,
        name: &'static str,
        pointers: *const *const c_char,
        count: usize,
    ) -> Outcome<Vec<&'call str>> {
        let pointers = self.read(name, pointers, count)?.iter().enumerate();
        pointers.map(|(index, &text)| self.text(Name::Element(name, index, ""), text)).collect()
    }
}

/// The failure for a number that is none of an enum's constants.
#[inline(always)]
pub(crate) fn unknown(name: impl Into<Name>, value: u32, of_type: &'static str) -> Failure {
    Fault::Unknown { value, of_type }.of(name.into())
}

/// Refuses bits that are none of a type's flags, of which `last` is the highest.
pub(crate) fn check_flags(name: &str, value: u32, last: u32, of_type: &str) -> Outcome {
    if value < 2 * last {
        return Ok(());
    }
    Err(BlendlaneStatus::UNKNOWN_ENUM
        .because(format_args!("`{name}` is {value:#x}, which has bits that are not {of_type}")))
}

pub(crate) fn out_of_range(argument: &'static str, index: usize, count: usize) -> Failure {
    blendlane::Error::OutOfRange { argument, index, count }.into()
}

pub(crate) fn check_limit(what: &'static str, count: usize, limit: usize) -> Outcome {
    if count <= limit {
        return Ok(());
    }
    Err(blendlane::Error::TooMany { what, count, limit }.into())
}

pub(crate) fn check_length(argument: &'static str, expected: usize, actual: usize) -> Outcome {
    if expected == actual {
        return Ok(());
    }
    Err(blendlane::Error::LengthMismatch { argument, expected, actual }.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::status::last_error;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(entry!(|_| panic!("fixed text")), BlendlaneStatus::INTERNAL);
        assert_eq!(last_error(), "a bug in blendlane: fixed text");
        let joint = std::hint::black_box(7);
        assert_eq!(entry!(|_| panic!("joint {joint}")), BlendlaneStatus::INTERNAL);
        assert_eq!(last_error(), "a bug in blendlane: joint 7");
    }

    #[test]
    fn an_output_cannot_follow_an_input_that_it_was_not_compared_with() {
        let mut value = 0;
        let pointer = &raw mut value;
        let status = entry!(|args| {
            args.get("input", pointer)?;
            args.out(pointer).map(drop)
        });
        assert_eq!(status, BlendlaneStatus::INTERNAL);
    }
}
