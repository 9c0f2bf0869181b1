//! The sweeps of a fused blend: one for each mode, over rotations and over the parts that move.
//!
//! Every `unsafe fn` here needs a reader and a mask with the pass's number of joints, which
//! `Mixer::blend` checked for each layer before it made the pass.

use crate::pose::clip_layer::{AnyReader, ClipLayer, Source};
use crate::pose::layer::joint_weights;
use crate::pose::reader::{Reader, load_planes};
use crate::pose::summary::{PartSet, ROTATIONS};
use crate::pose::view::{View, ViewMut, offset};
use crate::rule::Mode;
use crate::rule::rotation::{self, Quat};
use crate::rule::weight::Weight;
use crate::simd::{BLOCK, Isa, Kernel, Lanes, rarely};

/// How absolute and relative layers are averaged.
#[derive(Clone, Copy)]
pub(super) enum Average {
    /// All are absolute and unmasked, so their weights are divided up front.
    Uniform { divisor: f32, rest_weight: f32 },
    /// Each joint has a total of its own.
    PerJoint { threshold: f32 },
}

/// Layers that `Mixer::blend` has matched to its poses and totals.
pub(super) struct Pass<'a> {
    pub layers: &'a [ClipLayer<'a>],
    /// A bit for each mode that a live layer has.
    pub modes: u8,
    pub average: Average,
    pub signs_from_rest: bool,
    pub moved: PartSet,
    pub rest: View<'a>,
    pub pose: ViewMut<'a>,
    pub totals: &'a mut [f32],
}

/// Evaluates `$body` with `$reader` reading `$layer`.
macro_rules! with_reader {
    ($layer:expr, |$reader:ident| $body:expr) => {
        match $layer.reader() {
            AnyReader::Compact($reader) => $body,
            AnyReader::Poses($reader) => $body,
        }
    };
}

/// Evaluates `$body` for the vector of joints from each `$first`, with `$at` the place of its
/// rotations in a pose.
macro_rules! each_rotation {
    ($sweep:expr, |$first:ident, $at:ident| $body:block) => {{
        let mut $first = 0;
        while $first < $sweep.joints {
            let $at = offset($first) + ROTATIONS;
            $body
            $first += I::F32::WIDTH;
        }
    }};
}

/// The same for the vector from each `$lane` of each `$part` that moves.
macro_rules! each_part {
    ($sweep:expr, |$part:ident, $lane:ident, $at:ident| $body:block) => {
        for $part in $sweep.moved.iter($sweep.joints) {
            let (mut $lane, lanes) = (0, BLOCK.min($sweep.joints - $part.first_joint()));
            while $lane < lanes {
                let $at = $part.offset() + $lane;
                $body
                $lane += I::F32::WIDTH;
            }
        }
    };
}

impl Kernel for &mut Pass<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let sweep = Sweep {
            joints: self.rest.joints(),
            moved: self.moved,
            signs_from_rest: self.signs_from_rest,
            rest: self.rest.floats().as_ptr(),
            pose: self.pose.floats_mut().as_mut_ptr(),
            totals: self.totals.as_mut_ptr(),
        };
        // SAFETY: `Mixer::blend` checked every layer against the rest pose, and `Mixer::new` sized
        // the working pose and the totals to fit it.
        unsafe {
            match self.average {
                Average::Uniform { divisor, rest_weight } => {
                    sweep.uniform_average::<I>(self.layers, self.rest, rest_weight, divisor);
                }
                Average::PerJoint { threshold } => {
                    sweep.clear::<I>();
                    self.sweep_layers::<I>(sweep, [Mode::Absolute, Mode::Relative]);
                    sweep.settle::<I>(threshold);
                }
            }
            self.sweep_layers::<I>(sweep, [Mode::Override, Mode::Additive]);
        }
    }
}

impl Pass<'_> {
    /// Applies the live layers of one mode and then of another.
    #[inline(always)]
    unsafe fn sweep_layers<I: Isa>(&self, sweep: Sweep, modes: [Mode; 2]) {
        let is_averaged = modes[0] == Mode::Absolute;
        for mode in modes {
            if self.modes & 1 << mode as u8 == 0 {
                continue;
            }
            for layer in self.layers {
                if layer.mode != mode || !layer.is_live() {
                    continue;
                }
                // SAFETY: `Mixer::blend` checked this layer.
                unsafe {
                    with_reader!(layer, |reader| match mode {
                        _ if is_averaged => sweep.average::<I>(reader, layer),
                        Mode::Override => sweep.fade::<I>(reader, layer),
                        _ => sweep.add::<I>(reader, layer),
                    });
                }
            }
        }
    }
}

/// What every sweep needs, by value, so that stores to the pose do not force it to be read again.
#[derive(Clone, Copy)]
struct Sweep {
    joints: usize,
    moved: PartSet,
    signs_from_rest: bool,
    rest: *const f32,
    pose: *mut f32,
    totals: *mut f32,
}

/// A layer's weights for the vector of joints from `first`.
#[cfg_attr(not(unoptimised), inline(always))]
unsafe fn weights<L: Lanes<Float = f32>>(layer: &ClipLayer, mode: Mode, first: usize) -> Weight<L> {
    match layer.mask {
        // SAFETY: `first` is a joint, and `Mixer::blend` found that the mask has one for each.
        Some(mask) => unsafe { joint_weights(mode, layer.weight, mask, first) },
        None => Weight { value: L::splat(layer.weight.into()), live: L::all() },
    }
}

/// `sum + weight·value`, or that term alone if `IS_FIRST`.
#[cfg_attr(not(unoptimised), inline(always))]
fn accumulate<L: Lanes, const N: usize, const IS_FIRST: bool>(
    mut sum: [L; N],
    value: [L; N],
    weight: L,
) -> [L; N] {
    for plane in 0..N {
        sum[plane] =
            if IS_FIRST { weight * value[plane] } else { sum[plane] + weight * value[plane] };
    }
    sum
}

impl Sweep {
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn load<L: Lanes<Float = f32>, const N: usize>(self, at: usize) -> [L; N] {
        // SAFETY: `at` comes from `each_rotation` or `each_part`, which stay within the pose.
        unsafe { load_planes(self.pose.add(at)) }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn load_rest<L: Lanes<Float = f32>, const N: usize>(self, at: usize) -> [L; N] {
        // SAFETY: as in `load`; both poses have the same joints.
        unsafe { load_planes(self.rest.add(at)) }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn store<L: Lanes<Float = f32>, const N: usize>(self, at: usize, planes: [L; N]) {
        for plane in 0..N {
            // SAFETY: as in `load`, and the pass borrows the pose exclusively.
            unsafe { planes[plane].store(self.pose.add(at + plane * BLOCK)) };
        }
    }

    /// The rest rotations, if signs come from them.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn side<L: Lanes<Float = f32>>(self, at: usize) -> Option<Quat<L>> {
        // SAFETY: as in `load`.
        if self.signs_from_rest { Some(unsafe { self.load_rest(at) }) } else { None }
    }

    /// Stores `sum` at unit length. Where it has no length or the joint is `unfed`, it is at rest.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn store_mean<L: Lanes<Float = f32>>(self, at: usize, sum: Quat<L>, unfed: L::Mask) {
        let (mut mean, empty) = rotation::normalised(sum);
        // SAFETY: as in `load`.
        unsafe {
            if rarely(L::any(empty | unfed)) {
                mean = rotation::select(empty | unfed, self.load_rest(at), mean);
            }
            self.store(at, mean);
        }
    }

    /// Writes the mean of the absolute `layers`, of which some are live, and the rest pose.
    #[inline(always)]
    unsafe fn uniform_average<I: Isa>(
        self,
        layers: &[ClipLayer],
        rest: View,
        rest_weight: f32,
        divisor: f32,
    ) {
        let (source, mode) = (Source::Pose(rest), Mode::Absolute);
        let rest =
            ClipLayer { source, mask: None, frame: 0, share: 0.0, weight: rest_weight, mode };
        let mut is_first = true;
        // SAFETY: the layers were checked, and the rest pose is what they were checked against.
        unsafe {
            for number in 0..layers.len() + 1 {
                let layer = layers.get(number).unwrap_or(&rest);
                if layer.mode == Mode::Absolute && layer.is_live() {
                    let weight = layer.weight / divisor;
                    with_reader!(layer, |reader| match is_first {
                        true => self.uniform_layer::<I, _, true>(reader, weight),
                        false => self.uniform_layer::<I, _, false>(reader, weight),
                    });
                    is_first = false;
                }
            }
            each_rotation!(self, |first, at| {
                self.store_mean::<I::F32>(at, self.load(at), !I::F32::all());
            });
        }
    }

    #[inline(always)]
    unsafe fn uniform_layer<I: Isa, R: Reader, const IS_FIRST: bool>(self, reader: R, weight: f32) {
        let (scaled, weight) =
            (I::F32::splat((weight / R::UNIT).into()), I::F32::splat(weight.into()));
        // SAFETY: the reader has the pose's joints, which are all that the sweeps visit.
        unsafe {
            if reader.is_nearly_unit() {
                each_rotation!(self, |first, at| {
                    self.add_rotations::<_, IS_FIRST>(
                        at,
                        reader.mixed_rotations::<I>(first),
                        scaled,
                    );
                });
            } else {
                each_rotation!(self, |first, at| {
                    self.add_rotations::<_, IS_FIRST>(at, reader.rotations::<I>(first), weight);
                });
            }
            each_part!(self, |part, lane, at| {
                let value = reader.part::<I>(part, lane);
                self.store(at, accumulate::<_, 3, IS_FIRST>(self.load(at), value, weight));
            });
        }
    }

    /// Adds `±weight·q`, on the side of the sum. Exactly 180° away it takes the sign of the zero,
    /// which is quicker than the rule's test for ties and as repeatable.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn add_rotations<L: Lanes<Float = f32>, const IS_FIRST: bool>(
        self,
        at: usize,
        q: Quat<L>,
        weight: L,
    ) {
        // SAFETY: as in `load`.
        unsafe {
            let sum = self.load(at);
            let weight = if IS_FIRST { weight } else { weight.flip(rotation::dot(q, sum).signs()) };
            self.store(at, accumulate::<_, 4, IS_FIRST>(sum, q, weight));
        }
    }

    /// Empties the sums and the totals.
    #[inline(always)]
    unsafe fn clear<I: Isa>(self) {
        let empty = I::F32::splat(-0.0);
        // SAFETY: as in `load`, and the totals fill whole blocks.
        unsafe {
            each_rotation!(self, |first, at| {
                self.store(at, [empty; 4]);
                I::F32::zero().store(self.totals.add(first));
            });
            each_part!(self, |part, lane, at| {
                self.store(at, [empty; 3]);
            });
        }
    }

    /// Adds an absolute or relative layer to the sums and the totals.
    #[inline(always)]
    unsafe fn average<I: Isa>(self, reader: impl Reader, layer: &ClipLayer) {
        let is_relative = layer.mode == Mode::Relative;
        // SAFETY: as in `uniform_layer` and `clear`.
        unsafe {
            each_rotation!(self, |first, at| {
                let weight = weights::<I::F32>(layer, Mode::Absolute, first);
                if I::F32::any(weight.live) {
                    let (mut q, total) =
                        (reader.rotations::<I>(first), I::F32::load(self.totals.add(first)));
                    if is_relative {
                        q = rotation::on_top_of(self.load_rest(at), q);
                    }
                    self.store(
                        at,
                        rotation::average(self.load(at), total, q, weight, self.side(at)),
                    );
                    weight.add_to(total).store(self.totals.add(first));
                }
            });
            each_part!(self, |part, lane, at| {
                let weight = weights::<I::F32>(layer, Mode::Absolute, part.first_joint() + lane);
                let (mut sum, rest) = (self.load::<_, 3>(at), self.load_rest::<I::F32, 3>(at));
                let value = reader.part::<I>(part, lane);
                for axis in 0..3 {
                    let value = match (is_relative, part.is_scale()) {
                        (false, _) => value[axis],
                        (true, false) => rest[axis] + value[axis],
                        (true, true) => rest[axis] * value[axis],
                    };
                    sum[axis] = weight.add(sum[axis], value);
                }
                self.store(at, sum);
            });
        }
    }

    /// Turns the sums into means, with the rest pose filling in below the threshold.
    #[inline(always)]
    unsafe fn settle<I: Isa>(self, threshold: f32) {
        let threshold = I::F32::splat(threshold.into());
        // SAFETY: as in `clear`.
        unsafe {
            each_rotation!(self, |first, at| {
                let (mut sum, total) = (self.load(at), I::F32::load(self.totals.add(first)));
                let shortfall = Weight::shortfall(total, threshold);
                if I::F32::any(shortfall.live) {
                    sum =
                        rotation::average(sum, total, self.load_rest(at), shortfall, self.side(at));
                }
                let mean = rotation::scaled(sum, I::F32::one() / total.at_least(threshold));
                self.store_mean(at, mean, total.equals(I::F32::zero()));
            });
            each_part!(self, |part, lane, at| {
                let total = I::F32::load(self.totals.add(part.first_joint() + lane));
                let (mut mean, rest) = (self.load::<_, 3>(at), self.load_rest::<_, 3>(at));
                let factor = I::F32::one() / total.at_least(threshold);
                for axis in 0..3 {
                    mean[axis] =
                        factor * Weight::shortfall(total, threshold).add(mean[axis], rest[axis]);
                }
                self.store(at, rotation::select(total.equals(I::F32::zero()), rest, mean));
            });
        }
    }

    /// Applies an override.
    #[inline(always)]
    unsafe fn fade<I: Isa>(self, reader: impl Reader, layer: &ClipLayer) {
        // SAFETY: as in `uniform_layer`.
        unsafe {
            each_rotation!(self, |first, at| {
                let weight = weights::<I::F32>(layer, Mode::Override, first);
                if I::F32::any(weight.live) {
                    let q = reader.rotations::<I>(first);
                    self.store(at, rotation::fade(self.load(at), q, weight, self.side(at)));
                }
            });
            each_part!(self, |part, lane, at| {
                let weight = weights::<I::F32>(layer, Mode::Override, part.first_joint() + lane);
                if I::F32::any(weight.live) {
                    let (mut faded, value) = (self.load::<_, 3>(at), reader.part::<I>(part, lane));
                    for axis in 0..3 {
                        faded[axis] = weight.fade(faded[axis], value[axis]);
                    }
                    self.store(at, faded);
                }
            });
        }
    }

    /// Applies an additive layer.
    #[inline(always)]
    unsafe fn add<I: Isa>(self, reader: impl Reader, layer: &ClipLayer) {
        // SAFETY: as in `uniform_layer`.
        unsafe {
            each_rotation!(self, |first, at| {
                let weight = weights::<I::F32>(layer, Mode::Additive, first);
                if I::F32::any(weight.live) {
                    self.store(
                        at,
                        rotation::turn(self.load(at), reader.rotations::<I>(first), weight),
                    );
                }
            });
            each_part!(self, |part, lane, at| {
                let weight = weights::<I::F32>(layer, Mode::Additive, part.first_joint() + lane);
                let (mut sum, delta) = (self.load::<_, 3>(at), reader.part::<I>(part, lane));
                if part.is_scale() {
                    sum = crate::rule::joint::add_scale(sum, delta, weight, layer.weight < 0.0);
                } else {
                    for axis in 0..3 {
                        sum[axis] = weight.add(sum[axis], delta[axis]);
                    }
                }
                self.store(at, sum);
            });
        }
    }
}
