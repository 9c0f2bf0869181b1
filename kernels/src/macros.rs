//! Plumbing that several modules share. The exported macros serve `blendlane` too.

/// Runs what looks like a closure as a kernel, with `I` the back end. A real closure cannot be generic,
/// and can lose the CPU features. Each parameter takes the variable of its name, borrowed for `'a`.
macro_rules! run_kernel {
    ($cpu:ident, for<$isa:ident $(, $generic:ident: $bound:ident)?>
        |$($name:ident: $type:ty),+| $(-> $output:ty)? $body:block) => {{
        struct Captured<'a, $($generic: $bound)?>($($type),+);

        impl<$($generic: $bound)?> $crate::simd::Kernel<$($output)?> for Captured<'_, $($generic)?> {
            #[inline(always)]
            #[allow(unused_mut)]
            fn run<$isa: $crate::simd::Isa>(self) $(-> $output)? {
                let Self($(mut $name),+) = self;
                $body
            }
        }
        $cpu.run(Captured::<$($generic)?>($($name),+))
    }};
}

/// Declares an enum of errors. Each is followed by the arguments of a `write!`, which can name its
/// fields. Those after `wraps` hold another error, and convert from it.
#[macro_export]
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

/// Derives `Clone`, but with a `clone_from` that keeps each field's memory, for rollback. A `Vec`'s
/// clone has no spare room, so a function of the copy and its source may follow, to reserve that.
#[macro_export]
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
