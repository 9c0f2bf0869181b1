//! The dense driver, for poses: every layer feeds every joint, so there are no indices. One pass
//! reads each layer once, keeps the sums in registers and writes once.

use crate::checked::check_length;
use crate::dispatch::Kernel;
use crate::lanes::{Isa, Lanes};
use crate::pose::{View, ViewMut};
use crate::rule::joint::{Average, Joint};
use crate::rule::rotation::{self, Quat};
use crate::rule::weight::Weight;
use crate::{Cpu, Fault, Mode, Threshold};

/// One input of a pose blend.
#[derive(Clone, Copy, Debug)]
pub struct Layer<'a> {
    /// The pose.
    pub pose: View<'a>,
    /// A weight per joint.
    pub mask: Option<&'a [f32]>,
    /// The weight.
    pub weight: f32,
    /// The mode.
    pub mode: Mode,
}

impl<'a> Layer<'a> {
    /// Views a slice of newtypes as the layers inside, with no copy. Panics unless `inner` returns
    /// the whole of each element.
    #[inline(always)]
    pub fn peel<'s, T>(wrappers: &'s [T], inner: impl Fn(&'s T) -> &'s Self) -> &'s [Self] {
        assert!(size_of::<T>() == size_of::<Self>() && align_of::<T>() == align_of::<Self>());
        assert!(wrappers.iter().all(|wrapper| core::ptr::addr_eq(inner(wrapper), wrapper)));
        // SAFETY: each element has just been lent, for `'s`, as a layer that fills it exactly.
        unsafe { core::slice::from_raw_parts(wrappers.as_ptr().cast(), wrappers.len()) }
    }

    #[inline(always)]
    fn acts_as(&self, mode: Mode) -> bool {
        self.mode == mode && Weight::of(mode, self.weight).live
    }

    /// The weights of a vector of joints, if any of them is live.
    /// # Safety
    /// `first` is within `mask`.
    #[inline(always)]
    unsafe fn masked<L: Lanes<Float = f32>>(
        &self,
        mode: Mode,
        mask: &[f32],
        first: usize,
    ) -> Option<Weight<L>> {
        // SAFETY: the caller's promise.
        let shares =
            unsafe { L::load_some(mask.as_ptr().add(first), L::WIDTH.min(mask.len() - first)) };
        let weight =
            Weight::of(mode, L::splat(self.weight.into()) * shares.keep(L::zero().less(shares)));
        if L::any(weight.live) { Some(weight) } else { None }
    }
}

/// How to blend.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blend {
    /// The back end.
    pub cpu: Cpu,
    /// The threshold.
    pub threshold: Threshold,
    /// Whether each rotation's sign comes from the rest pose, not from the running sum.
    pub signs_from_rest: bool,
}

/// Blends `layers` over `rest`, or over what `out` holds.
pub fn blend(
    settings: Blend,
    rest: Option<View>,
    layers: &[Layer],
    out: ViewMut,
) -> Result<(), Fault> {
    let joints = rest.unwrap_or(out.view()).joints();
    check_length("out", joints, out.view().joints())?;
    let mut modes = 0;
    for (index, layer) in layers.iter().enumerate() {
        let mask_length = layer.mask.map_or(joints, <[f32]>::len);
        if layer.pose.joints() != joints || mask_length != joints {
            let (part, actual) = if mask_length == joints {
                ("pose", layer.pose.joints())
            } else {
                ("mask", mask_length)
            };
            return Err(Fault::LayerLength { layer: index, part, expected: joints, actual });
        }
        modes |= 1 << layer.mode as u8;
    }
    let pass = Pass { rest, layers, modes, threshold: settings.threshold };
    if settings.signs_from_rest {
        settings.cpu.run(Run::<true>(pass, out));
    } else {
        settings.cpu.run(Run::<false>(pass, out));
    }
    Ok(())
}

/// Layers and masks that `blend` has matched to the output.
#[derive(Clone, Copy)]
struct Pass<'a> {
    rest: Option<View<'a>>,
    layers: &'a [Layer<'a>],
    /// A bit for each mode that some layer has.
    modes: u8,
    threshold: Threshold,
}

/// Evaluates `$body` for each layer that acts as `$mode` on the joints from `$first`, with
/// `$weight` its weights there. An unmasked layer gets a copy of `$body` with no masking.
macro_rules! each_layer {
    ($layer:ident, $weight:ident in $layers:expr, $mode:expr, $first:expr => $body:expr) => {
        for $layer in $layers {
            if !$layer.acts_as($mode) {
                continue;
            }
            if let Some(mask) = $layer.mask {
                if let Some($weight) = $layer.masked::<L>($mode, mask, $first) {
                    $body;
                }
            } else {
                let $weight =
                    Weight::<L, true> { value: L::splat($layer.weight.into()), live: L::all() };
                $body;
            }
        }
    };
}

impl Pass<'_> {
    #[inline(always)]
    fn has(&self, mode: Mode) -> bool {
        self.modes & 1 << mode as u8 != 0
    }

    /// # Safety
    /// `first` is a joint of `rest`, which has the layers' size, and a multiple of the width.
    #[inline(always)]
    unsafe fn joints<L: Lanes<Float = f32>, const SIGNS_FROM_REST: bool>(
        &self,
        rest: View,
        first: usize,
    ) -> Joint<L> {
        // SAFETY: the caller's promise; `blend` matched every pose and mask.
        unsafe {
            let side: Option<Quat<L>> =
                if SIGNS_FROM_REST { Some(rest.load(first).rotation) } else { None };
            let (mut average, averaged) = match self.layers {
                [layer, others @ ..]
                    if !SIGNS_FROM_REST
                        && layer.acts_as(Mode::Absolute)
                        && layer.mask.is_none() =>
                {
                    (Average::of(layer.pose.load(first), L::splat(layer.weight.into())), others)
                }
                all => (Average::empty(), all),
            };
            each_layer!(layer, weight in averaged, Mode::Absolute, first => {
                average = average.fold(layer.pose.load(first), weight, side);
            });
            if self.has(Mode::Relative) {
                each_layer!(layer, weight in averaged, Mode::Relative, first => {
                    average = average.fold(layer.pose.load(first).on_top_of(rest.load(first)), weight, side);
                });
            }

            // The rest pose is read only where it has a share.
            let (total, threshold) = (average.total, L::splat(self.threshold.get().into()));
            let shortfall = Weight::shortfall(total, threshold);
            if L::any(shortfall.live) {
                average = average.fold(rest.load(first), shortfall, side);
            }
            let (mut joint, empty) = average.mean(total.at_least(threshold));
            let unfed = total.equals(L::zero());
            if L::any(unfed | empty) {
                let rest = rest.load(first);
                joint = Joint::select(unfed, rest, joint);
                joint.rotation = rotation::select(empty, rest.rotation, joint.rotation);
            }

            if self.has(Mode::Override) {
                each_layer!(layer, weight in self.layers, Mode::Override, first => {
                    joint = joint.fade(layer.pose.load(first), weight, side);
                });
            }
            if self.has(Mode::Additive) {
                each_layer!(layer, weight in self.layers, Mode::Additive, first => {
                    joint = joint.add(layer.pose.load(first), weight, layer.weight < 0.0);
                });
            }
            joint
        }
    }
}

struct Run<'a, const SIGNS_FROM_REST: bool>(Pass<'a>, ViewMut<'a>);

impl<const SIGNS_FROM_REST: bool> Kernel for Run<'_, SIGNS_FROM_REST> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self(pass, mut out) = self;
        for first in (0..out.view().joints()).step_by(I::F32::WIDTH) {
            // SAFETY: `blend` matched the rest pose and the layers to `out`.
            unsafe {
                let joints =
                    pass.joints::<I::F32, SIGNS_FROM_REST>(pass.rest.unwrap_or(out.view()), first);
                out.store(first, joints);
            }
        }
    }
}

struct Interpolate<'a> {
    from: View<'a>,
    to: View<'a>,
    share: f32,
    out: ViewMut<'a>,
}

impl Kernel for Interpolate<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self { from, to, share, mut out } = self;
        let weight =
            Weight::<I::F32, true> { value: I::F32::splat(share.into()), live: I::F32::all() };
        for first in (0..from.joints()).step_by(I::F32::WIDTH) {
            // SAFETY: `interpolate` matched the three poses.
            unsafe {
                let from = from.load(first);
                out.store(
                    first,
                    if share > 0.0 { from.fade(to.load(first), weight, None) } else { from },
                );
            }
        }
    }
}

/// `from` with `to` as an override of weight `share`: a sample between two frames.
pub fn interpolate(cpu: Cpu, from: View, to: View, share: f32, out: ViewMut) -> Result<(), Fault> {
    check_length("to", from.joints(), to.joints())?;
    check_length("out", from.joints(), out.view().joints())?;
    cpu.run(Interpolate { from, to, share, out });
    Ok(())
}
