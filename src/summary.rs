//! What `Debug` prints for objects that are too large to print whole.

/// Implements `Debug` with the results of some of a type's methods.
macro_rules! debug_summary {
    ($name:ident $(<$kind:ident: $bound:ident>)?: $($method:ident),+) => {
        impl$(<$kind: $bound>)? core::fmt::Debug for $name$(<$kind>)? {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($name))
                    $(.field(stringify!($method), &self.$method()))+
                    .finish_non_exhaustive()
            }
        }
    };
}
