//! How a cause gets its message.

use core::fmt;

/// Declares an enum of causes. Each is followed by the arguments of a `write!`, which can name its fields.
macro_rules! causes {
    ($(#[$about:meta])+ $name:ident {$(
        $(#[$doc:meta])+ $cause:ident $({ $($field:ident: $type:ty),+ })? => $message:literal $(, $value:expr)*;
    )+}) => {
        $(#[$about])+
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "each variant's text covers its fields")]
        pub enum $name {
            $($(#[$doc])+ $cause $({ $($field: $type),+ })?,)+
        }

        impl core::fmt::Display for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                match *self {
                    $(Self::$cause $({ $($field),+ })? => write!(f, $message $(, $value)*),)+
                }
            }
        }
    };
}
pub(super) use causes;

/// A value between two pieces of text, or nothing if there is no value.
pub(super) struct Given<T>(pub &'static str, pub Option<T>, pub &'static str);

impl<T: fmt::Display> fmt::Display for Given<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.1.iter().try_for_each(|value| write!(f, "{}{value}{}", self.0, self.2))
    }
}

/// A number that may be a widened `f32`, without the digits that its caller never wrote.
pub(super) struct AsWritten(pub f64);

impl fmt::Debug for AsWritten {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let narrow = self.0 as f32;
        if f64::from(narrow) == self.0 { narrow.fmt(f) } else { self.0.fmt(f) }
    }
}
