//! Macros that keep a back end to one line for each operation.

/// Implements operators for a vector type with one intrinsic each.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
macro_rules! operators {
    ($vector:ident: $($trait:ident $method:ident $intrinsic:ident),+) => {$(
        impl core::ops::$trait for $vector {
            type Output = Self;

            detected! { fn $method(self, other: Self) -> Self { Self($intrinsic(self.0, other.0)) } }
        }
    )+};
}

/// Defines always-inlined methods.
macro_rules! inlined {
    ($($(#[$doc:meta])* fn $name:ident $(<const $constant:ident: usize>)? ($($argument:tt)*) -> $output:ty $body:block)+) => {$(
        $(#[$doc])*
        #[inline(always)]
        fn $name $(<const $constant: usize>)? ($($argument)*) -> $output $body
    )+};
}

/// Defines always-inlined methods whose bodies need only the back end's CPU features.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
macro_rules! detected {
    ($(fn $name:ident $(<const $constant:ident: usize>)? ($($argument:tt)*) -> $output:ty $body:block)+) => {$(
        #[inline(always)]
        fn $name $(<const $constant: usize>)? ($($argument)*) -> $output {
            // SAFETY: only an entry wrapper with this back end's features hands this type to a
            // kernel, and it is called only with a `Cpu` that detected them.
            unsafe { $body }
        }
    )+};
}

/// Defines `unsafe` methods that touch exactly the memory that their trait names. They are always
/// inlined, unless another attribute comes first.
macro_rules! accesses {
    (unsafe $($methods:tt)+) => {
        accesses! { #[inline(always)] unsafe $($methods)+ }
    };
    (#[$inline:meta] $(unsafe fn $name:ident $(<$isa:ident>)? ($($argument:tt)*) $(-> $output:ty)? $body:block)+) => {$(
        #[$inline]
        unsafe fn $name $(<$isa: Isa>)? ($($argument)*) $(-> $output)? {
            // SAFETY: the body touches the memory that the trait method's `# Safety` section names.
            // A kernel gets a vector type only from an entry wrapper that has its features.
            unsafe { $body }
        }
    )+};
}
