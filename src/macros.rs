//! Plumbing that several public types share.

/// Implements `Debug` for an object that is too large to print whole, with the results of some of
/// its methods.
macro_rules! debug_summary {
    ($name:ident $(<$kind:ident: $bound:ident>)? $(: $($method:ident),+)?) => {
        impl$(<$kind: $bound>)? core::fmt::Debug for $name$(<$kind>)? {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($name))
                    $($(.field(stringify!($method), &self.$method()))+)?
                    .finish_non_exhaustive()
            }
        }
    };
}

/// Declares an enum of errors. Each is followed by the arguments of a `write!`, which can name its
/// fields. Those after `wraps` hold another error, and convert from it.
macro_rules! errors {
    ($(#[$about:meta])+ $name:ident {$(
        $(#[$doc:meta])+ $cause:ident $(($item:ident: $item_type:ty))? $({ $($field:ident: $type:ty),+ })?
            => $message:literal $(, $value:expr)*;
    )+} $(wraps { $($(#[$outer_doc:meta])+ $outer:ident($inner:ty),)+ })?) => {
        $(#[$about])+
        #[non_exhaustive]
        #[allow(missing_docs, reason = "each variant's text covers its fields")]
        pub enum $name {
            $($($(#[$outer_doc])+ $outer($inner),)+)?
            $($(#[$doc])+ $cause $(($item_type))? $({ $($field: $type),+ })?,)+
        }

        impl core::fmt::Display for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                match self {
                    $($(Self::$outer(inner) => inner.fmt(f),)+)?
                    $(Self::$cause $(($item))? $({ $($field),+ })? => write!(f, $message $(, $value)*),)+
                }
            }
        }

        $($(impl From<$inner> for $name {
            fn from(inner: $inner) -> Self {
                Self::$outer(inner)
            }
        })+)?
    };
}

/// The methods for a threshold, given the path to its field.
macro_rules! threshold_methods {
    ($($threshold:ident).+) => {
        /// The total weight below which the initial value, or the rest pose, fills in.
        pub fn threshold(&self) -> f32 {
            self.$($threshold).+.get()
        }

        /// Sets the threshold, which must be positive, finite and normal.
        pub fn set_threshold(&mut self, value: f32) -> Result<(), crate::Error> {
            self.$($threshold).+ = blendlane_kernels::Threshold::new(value)?;
            Ok(())
        }
    };
}

/// The methods for a back end, given the path to its `Cpu`.
macro_rules! backend_methods {
    ($($cpu:ident).+) => {
        /// The back end in use.
        pub fn backend(&self) -> crate::Backend {
            self.$($cpu).+.backend()
        }

        /// Chooses a back end that this CPU has.
        pub fn set_backend(&mut self, backend: crate::Backend) -> Result<(), crate::Error> {
            self.$($cpu).+ = blendlane_kernels::Cpu::new(backend)?;
            Ok(())
        }
    };
}

/// Derives `Clone`, but with a `clone_from` that keeps each field's memory, for rollback. A `Vec`'s
/// clone has no spare room, so a function of the copy and its source may follow, to reserve that.
macro_rules! clone_in_place {
    ($name:ident $(<$values:ident>)? { $($field:ident),+ } $(, $reserve:expr)?) => {
        impl$(<$values: Clone>)? Clone for $name$(<$values>)? {
            fn clone(&self) -> Self {
                let copy = Self { $($field: self.$field.clone()),+ };
                $(let mut copy = copy; $reserve(&mut copy, self);)?
                copy
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)+
                $($reserve(self, source);)?
            }
        }
    };
}
