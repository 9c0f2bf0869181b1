//! How a Rust function becomes a C one: its parameters' types say what to check.

use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::args::{Args, Label, List, check_length};
use crate::status::{Outcome, Status};

/// Defines the C function `blendlane_NAME` for each function. It checks each [`Argument`], runs
/// the body, which gives an [`Outcome`], and returns a [`Status`].
///
/// - `values @ count: &[f32]` is a pointer and then a count. `values @ &count` is only a pointer,
///   and shares another array's count.
/// - `-> T` is a last parameter, `T *out`.
macro_rules! exports {
    ($(fn $function:ident(
        $($name:ident $(@ &$shared:ident)? $(@ $count:ident)?: $type:ty),* $(,)?
    ) $(-> $result:ty)? $body:block)+) => {
        $(
            #[unsafe(export_name = concat!("blendlane_", stringify!($function)))]
            pub unsafe extern "C" fn $function(
                $($name: <$type as $crate::export::Argument>::Raw, $($count: usize,)?)*
                $(out: *mut $result)?
            ) -> $crate::status::Status {
                // SAFETY: the caller keeps the header's rules, and `Args` is given only that
                // caller's pointers, with their counts.
                let args = unsafe { $crate::args::Args::new() };
                $crate::export::run(|| {
                    $(let place = out.cast::<std::mem::MaybeUninit<$result>>();
                    let place = &mut args.write("out".into(), place, 1)?[0];)?
                    $(let $name = <$type as $crate::export::Checked>::check(
                        &args, stringify!($name), $name, 1 $(* $shared)? $(* $count)?,
                    )?;)*
                    let outcome: $crate::status::Outcome<_> = $body;
                    $(let outcome = outcome.map(|result: $result| _ = place.write(result));)?
                    outcome
                })
            }
        )+

        /// What the header must declare.
        pub fn signatures() -> Vec<$crate::export::Signature> {
            use std::any::type_name;
            vec![$((stringify!($function), vec![
                $((stringify!($name), type_name::<<$type as $crate::export::Argument>::Raw>()),
                $((stringify!($count), "usize"),)?)*
                $(("out", type_name::<*mut $result>()))?
            ])),+]
        }
    };
}

/// A function's name, and each parameter's name and type.
pub type Signature = (&'static str, Vec<(&'static str, &'static str)>);

/// Stops a panic, and turns an outcome into a status.
#[inline(always)]
pub(crate) fn run(body: impl FnOnce() -> Outcome) -> Status {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref().copied()).unwrap_or("no message");
        Err(Status::INTERNAL.because(format_args!("a bug in blendlane: {text}")))
    });
    outcome.map_or_else(|failure| failure.0, |()| Status::OK)
}

/// The type of a parameter.
pub trait Argument {
    /// What C passes for it.
    type Raw;
}

/// The check that turns what C passed into a parameter, which borrows for no longer than the call.
pub(crate) trait Checked<'call>: Argument + Sized {
    fn check(args: &'call Args, name: &'static str, raw: Self::Raw, count: usize) -> Outcome<Self>;
}

/// Gives each type of parameter what C passes for it, and its check.
macro_rules! arguments {
    (<$call:lifetime> |$args:ident, $name:ident, $raw:ident, $count:ident|
     $($([$T:ident])? ($type:ty): $c_type:ty => $check:expr;)+) => {$(
        impl<$call, $($T)?> $crate::export::Argument for $type {
            type Raw = $c_type;
        }

        impl<$call, $($T)?> $crate::export::Checked<$call> for $type {
            #[inline(always)]
            #[allow(unused_variables)]
            fn check($args: &$call $crate::args::Args, $name: &'static str, $raw: $c_type, $count: usize) -> $crate::status::Outcome<Self> {
                Ok($check)
            }
        }
    )+};
}

/// Parameters that have nothing to check.
macro_rules! plain_arguments {
    ($($type:ty),+) => {
        arguments!(<'call> |args, name, raw, count| $(($type): $type => raw;)+);
    };
}

plain_arguments!(f32, f64, i32, u32, usize, *mut c_void);

arguments! {
    <'call> |args, name, raw, count|
    [T] (&'call T): *const T => &args.read(name, raw, 1)?[0];
    [T] (&'call mut T): *mut T => &mut args.write(name.into(), raw, 1)?[0];
    [T] (Option<&'call T>): *const T => args.optional(name, raw, 1)?.map(|one| &one[0]);
    [T] (&'call [T]): *const T => args.read(name, raw, count)?;
    [T] (&'call mut [T]): *mut T => args.write(name.into(), raw, count)?;
    [T] (List<'call, T>): *const T => args.list(name, raw, count)?;
    [T] (Later<'call, T>): T => Later { args, name: name.into(), pointer: raw, count };
    (&'call str): *const c_char => args.text(name, raw)?;
}

/// An array that the body borrows itself, once it knows the type or that it is not an output too.
pub struct Later<'call, Pointer> {
    pub args: &'call Args,
    pub name: Label,
    pub pointer: Pointer,
    pub count: usize,
}

pub type Values<'call> = Later<'call, *const c_void>;
pub type ValuesMut<'call> = Later<'call, *mut c_void>;

impl<'call> Values<'call> {
    #[inline(always)]
    pub fn get<T>(self) -> Outcome<&'call [T]> {
        self.args.read(self.name, self.pointer.cast(), self.count)
    }

    /// As `get`, but `None` if the values are in `out` itself.
    #[inline(always)]
    pub fn unless_in<T>(self, out: &[T]) -> Outcome<Option<&'call [T]>> {
        (self.pointer != out.as_ptr().cast()).then(|| self.get()).transpose()
    }
}

impl<'call> ValuesMut<'call> {
    #[inline(always)]
    pub fn get<T>(self) -> Outcome<&'call mut [T]> {
        self.args.write(self.name, self.pointer.cast(), self.count)
    }

    /// Starts the array with `saved`, unless it is empty, and gives the length of `saved`.
    pub fn save(self, saved: &[u8]) -> Outcome<usize> {
        if let bytes @ [_, ..] = self.get()? {
            check_length("bytes", saved.len(), bytes.len().min(saved.len()))?;
            bytes[..saved.len()].copy_from_slice(saved);
        }
        Ok(saved.len())
    }
}
