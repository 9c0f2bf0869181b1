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
