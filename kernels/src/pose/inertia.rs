//! Inertialization: a joint's offset from its new motion, recorded at a switch and then faded out.
//!
//! ```text
//! offset = a·X + b·V                       X and V are its value and velocity at the switch
//! translation, scale: shown = new + offset
//! rotation:           shown = normalise(identity + offset) · new
//! ```
//!
//! Each joint has its own duration. With `r` the share of it that is left, `a = r²(3 − 2r)` and
//! `b = elapsed·r²`.
//!
//! A rotation's offset is four plain numbers, so fading it needs no trigonometry. The sum that is
//! normalised is never zero: `V` is perpendicular to `identity + X`, whose `w` is not negative.

use super::layer::joint_weights;
use super::view::{PLANES, ROTATIONS, View, ViewMut, offset};
use crate::dispatch::Cpu;
use crate::error::{Error, check_length};
use crate::rule::Mode;
use crate::rule::joint::Joint;
use crate::rule::rotation::{Quat, dot, normalised, product, scaled};
use crate::simd::{BLOCK, Isa, Kernel, Lanes, low_bits};

/// A motion at the moment of a switch.
#[derive(Clone, Copy, Debug)]
pub struct Motion<'a> {
    /// Its pose.
    pub pose: View<'a>,
    /// Its pose a moment earlier or later.
    pub nearby: View<'a>,
    /// One over the signed seconds from `pose` to `nearby`, or 0 if the motion stands still.
    pub rate: f32,
}

/// How far the joints' offsets have faded.
#[derive(Clone, Copy, Debug)]
pub struct Fade<'a> {
    /// The seconds since the offsets were recorded.
    pub elapsed: f32,
    /// The seconds that each joint's offset lasts, padded to [`Fade::padded`].
    pub durations: &'a [f32],
}

impl Fade<'_> {
    /// The number of durations for `joints`: whole blocks, so that the last vector needs no care.
    #[inline]
    pub const fn padded(joints: usize) -> usize {
        joints.next_multiple_of(BLOCK)
    }

    /// `[a, b]`, and how fast they change per second. All are zero once the duration is over.
    ///
    /// # Safety
    /// `first` is a multiple of the width, and a joint of those that the durations are padded for.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn shares_and_slopes<L: Lanes<Float = f32>>(self, first: usize) -> [[L; 2]; 2] {
        // SAFETY: both entry points matched the durations to the poses' whole blocks.
        let duration = unsafe { L::load(self.durations.as_ptr().add(first)) };
        let (elapsed, three) = (L::splat(self.elapsed.into()), L::splat(3.0));
        let fading = elapsed.less(duration);
        let left = ((duration - elapsed) / duration).keep(fading);
        let square = left * left;
        let slope = (L::splat(6.0) * (square - left) / duration).keep(fading);
        [
            [square * (three - (left + left)), square * elapsed],
            [slope, three * square - (left + left)],
        ]
    }
}

/// A change from one motion to another, perhaps while an earlier offset is still fading.
#[derive(Clone, Copy, Debug)]
pub struct Switch<'a> {
    /// The motion that ends, without the earlier offset.
    pub old: Motion<'a>,
    /// The motion that begins.
    pub new: Motion<'a>,
    /// The share of each joint's difference to record.
    pub mask: Option<&'a [f32]>,
    /// How far the earlier offset has faded.
    pub fade: Fade<'a>,
}

/// Replaces the offset `[X, V]` with the one that hides `switch`. A joint whose mask is 0 gets
/// the value and velocity that its earlier offset has reached.
pub fn record_offset(cpu: Cpu, switch: Switch, offset: [ViewMut; 2]) -> Result<(), Error> {
    let (Switch { old, new, mask, .. }, joints) = (switch, offset[0].joints());
    for own in [offset[1].view(), old.pose, old.nearby] {
        check_length("offset", joints, own.joints())?;
    }
    check_length("at_switch", joints, new.pose.joints())?;
    check_length("nearby", joints, new.nearby.joints())?;
    check_length("mask", joints, mask.map_or(joints, <[f32]>::len))?;
    check_length("durations", Fade::padded(joints), switch.fade.durations.len())?;
    cpu.run(Record { switch, offset });
    Ok(())
}

/// Copies `pose` to `original`. Then adds the offset `[X, V]` to `pose`, as far as it has faded.
#[inline]
pub fn add_offset(
    cpu: Cpu,
    offset: [View; 2],
    fade: Fade,
    pose: ViewMut,
    original: ViewMut,
) -> Result<(), Error> {
    for own in [offset[0], offset[1], original.view()] {
        check_length("pose", own.joints(), pose.joints())?;
    }
    check_length("durations", Fade::padded(pose.joints()), fade.durations.len())?;
    cpu.run(Add { offset, fade, pose, original });
    Ok(())
}

struct Add<'a> {
    offset: [View<'a>; 2],
    fade: Fade<'a>,
    pose: ViewMut<'a>,
    original: ViewMut<'a>,
}

impl Kernel for Add<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(mut self) {
        let [value, velocity] = self.offset;
        let (joints, width) = (self.pose.joints(), I::F32::WIDTH);
        if joints == 0 {
            return;
        }
        let mut floats = Floats {
            offset: [value.floats().as_ptr(), velocity.floats().as_ptr()],
            shares: [I::F32::zero(); 2],
            pose: self.pose.floats_mut().as_mut_ptr(),
            original: self.original.floats_mut().as_mut_ptr(),
        };
        let (whole, last) = (joints - joints % width, (joints - 1) / width * width);
        // SAFETY: `add_offset` matched all four poses and the durations, and each vector starts at a
        // joint that is a multiple of the width.
        unsafe {
            [floats.shares, _] = self.fade.shares_and_slopes(0);
            for first in (0..whole).step_by(width) {
                // Everything waits for the shares, so they are worked out one vector ahead.
                let [next, _] = self.fade.shares_and_slopes(last.min(first + width));
                floats.add_to_vector(first, None);
                floats.shares = next;
            }
            if whole < joints {
                floats.add_to_vector(whole, Some(I::F32::mask(low_bits(joints - whole))));
            }
        }
    }
}

/// The floats of an [`Add`]. It works a plane at a time, since three whole joints would spill.
///
/// Every method needs a place `at` that is a multiple of the width and lies within the poses.
struct Floats<L> {
    offset: [*const f32; 2],
    /// The `[a, b]` of the vector at hand.
    shares: [L; 2],
    pose: *mut f32,
    original: *mut f32,
}

impl<L: Lanes<Float = f32>> Floats<L> {
    /// `live` gives the lanes that are joints, if some are padding.
    ///
    /// # Safety
    /// `first` is a joint, and a multiple of the width.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn add_to_vector(&self, first: usize, live: Option<L::Mask>) {
        let start = offset(first);
        let rotation = start + ROTATIONS;
        let [x, y, z, w] = [rotation, rotation + BLOCK, rotation + 2 * BLOCK, rotation + 3 * BLOCK];
        // SAFETY: a view holds whole blocks, so the block of the joint `first` has all ten planes.
        unsafe {
            // Only the last multiplication waits for the root and the division, so the product and
            // the other planes hide their latency.
            let sum = plus_identity([self.faded(x), self.faded(y), self.faded(z), self.faded(w)]);
            let inverse_length = L::one() / dot(sum, sum).sqrt();
            let own = [self.save(x), self.save(y), self.save(z), self.save(w)];
            let turned = product(sum, own);
            for plane in [0, 1, 2, 7, 8, 9] {
                let at = start + plane * BLOCK;
                let own = self.save(at);
                self.show(at, own + self.faded(at), own, live);
            }
            for part in 0..4 {
                self.show(rotation + part * BLOCK, turned[part] * inverse_length, own[part], live);
            }
        }
    }

    /// `a·X + b·V`.
    #[inline(always)]
    unsafe fn faded(&self, at: usize) -> L {
        let ([value, velocity], [a, b]) = (self.offset, self.shares);
        // SAFETY: `add_offset` matched both parts of the offset to the pose that `at` lies in.
        unsafe { a * L::load(value.add(at)) + b * L::load(velocity.add(at)) }
    }

    /// Reads the pose, and copies what it read to `original`.
    #[inline(always)]
    unsafe fn save(&self, at: usize) -> L {
        // SAFETY: `add_offset` matched `original` to the pose that `at` lies in.
        unsafe {
            let own = L::load(self.pose.add(at));
            own.store(self.original.add(at));
            own
        }
    }

    /// Writes the pose. Its padding keeps its `own` floats.
    #[inline(always)]
    unsafe fn show(&self, at: usize, shown: L, own: L, live: Option<L::Mask>) {
        let shown = if let Some(live) = live { L::select(live, shown, own) } else { shown };
        // SAFETY: `at` lies in the pose's whole blocks, which `Add` borrows exclusively.
        unsafe { shown.store(self.pose.add(at)) }
    }
}

struct Record<'a> {
    switch: Switch<'a>,
    offset: [ViewMut<'a>; 2],
}

impl Kernel for Record<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self { switch, offset: [mut value, mut velocity] } = self;
        let one = I::F32::one();
        for first in (0..value.joints()).step_by(I::F32::WIDTH) {
            // SAFETY: `record_offset` matched every pose, the durations and the mask to `value`, and
            // `first` steps by the width.
            unsafe {
                let mut share = one;
                if let Some(mask) = switch.mask {
                    let weight = joint_weights::<I::F32>(Mode::Absolute, 1.0, mask, first);
                    share = I::F32::select(weight.replaces(), one, weight.keep(weight.value));
                }
                let (x, v) = (value.view().load(first), velocity.view().load(first));
                let [shares, slopes] = switch.fade.shares_and_slopes(first);
                let earlier = Moving { value: mix(x, v, shares), velocity: mix(x, v, slopes) };
                let (old, new) = (switch.old.load(first), switch.new.load(first));
                let offset = offset_after_switch(earlier, old, new, share);
                // Normalising the earlier turn would bend the course of a joint that is left alone.
                let switches = share.is_nonzero();
                let x = Joint::select(switches, offset.value, earlier.value);
                let v = Joint::select(switches, offset.velocity, earlier.velocity);
                value.store(first, finite_or_zero(x));
                velocity.store(first, finite_or_zero(v));
            }
        }
    }
}

/// Joints or offsets, and how fast they change.
#[derive(Clone, Copy)]
struct Moving<L> {
    value: Joint<L>,
    velocity: Joint<L>,
}

impl Motion<'_> {
    /// A rotation `q` gets the velocity `h` for which `dq/dt = h·q`: half its angular velocity.
    ///
    /// # Safety
    /// `first` is a joint of both poses, and a multiple of the width.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn load<L: Lanes<Float = f32>>(self, first: usize) -> Moving<L> {
        // SAFETY: `record_offset` matched both poses to the one that `first` lies in.
        let (value, nearby) = unsafe { (self.pose.load::<L>(first), self.nearby.load(first)) };
        let rate = L::splat(self.rate.into());
        let mut velocity = difference(nearby, value).scaled(rate);
        // `2·tan(φ/2)` stands for the half angle φ, to within 0.3% for a turn of 20°.
        let [x, y, z, w] = turn_between(value.rotation, nearby.rotation);
        velocity.rotation = scaled([x, y, z, L::zero()], (rate + rate) / (L::one() + w));
        Moving { value, velocity }
    }
}

/// The offset from `new` that shows what `old` showed with the `earlier` offset, at the same
/// velocity. Only `share` of the difference between the two motions counts.
#[cfg_attr(not(unoptimised), inline(always))]
fn offset_after_switch<L: Lanes>(
    earlier: Moving<L>,
    old: Moving<L>,
    new: Moving<L>,
    share: L,
) -> Moving<L> {
    let mut value = plus_difference(earlier.value, old.value, new.value, share);
    let mut velocity = plus_difference(earlier.velocity, old.velocity, new.velocity, share);

    // The earlier turn `o`, and its derivative through the normalisation.
    let sum = plus_identity(earlier.value.rotation);
    let inverse_length = L::one() / dot(sum, sum).sqrt();
    let turn = scaled(sum, inverse_length);
    let change = scaled(earlier.velocity.rotation, inverse_length);
    let change = plus_scaled(change, turn, dot(turn, change).negated());

    // With `r = old·new⁻¹`, the turn becomes `o·r`, and `dr/dt = h_old·r − r·h_new`.
    let [x, y, z, w] = scaled(turn_between(new.value.rotation, old.value.rotation), share);
    let (gap, _) = normalised([x, y, z, w + (L::one() - share)]);
    let change = product(plus_scaled(change, product(turn, old.velocity.rotation), share), gap);
    let turn = product(turn, gap);
    let change = plus_scaled(change, product(turn, new.velocity.rotation), share.negated());

    let short_way = L::one().flip(turn[3].signs());
    let [x, y, z, w] = scaled(turn, short_way);
    value.rotation = [x, y, z, w - L::one()];
    velocity.rotation = scaled(change, short_way);
    Moving { value, velocity }
}

/// `to·from⁻¹` at unit length, the short way.
#[cfg_attr(not(unoptimised), inline(always))]
fn turn_between<L: Lanes>([x, y, z, w]: Quat<L>, to: Quat<L>) -> Quat<L> {
    let (turn, _) = normalised(product(to, [x.negated(), y.negated(), z.negated(), w]));
    scaled(turn, L::one().flip(turn[3].signs()))
}

#[cfg_attr(not(unoptimised), inline(always))]
fn plus_identity<L: Lanes>([x, y, z, w]: Quat<L>) -> Quat<L> {
    [x, y, z, w + L::one()]
}

#[cfg_attr(not(unoptimised), inline(always))]
fn plus_scaled<L: Lanes, const N: usize>(mut sum: [L; N], term: [L; N], factor: L) -> [L; N] {
    for part in 0..N {
        sum[part] = sum[part] + factor * term[part];
    }
    sum
}

/// `base + share·(old − new)` in every plane.
#[cfg_attr(not(unoptimised), inline(always))]
fn plus_difference<L: Lanes>(base: Joint<L>, old: Joint<L>, new: Joint<L>, share: L) -> Joint<L> {
    Joint::from_planes(plus_scaled(base.planes(), difference(old, new).planes(), share))
}

/// `first − second` in every plane.
#[cfg_attr(not(unoptimised), inline(always))]
fn difference<L: Lanes>(first: Joint<L>, second: Joint<L>) -> Joint<L> {
    Joint::from_planes(plus_scaled(first.planes(), second.planes(), L::splat(-1.0)))
}

/// `a·first + b·second` in every plane.
#[cfg_attr(not(unoptimised), inline(always))]
fn mix<L: Lanes>(first: Joint<L>, second: Joint<L>, [a, b]: [L; 2]) -> Joint<L> {
    Joint::from_planes(plus_scaled(first.scaled(a).planes(), second.planes(), b))
}

/// A NaN in an offset would pass into every later one, long after the pose that caused it.
#[cfg_attr(not(unoptimised), inline(always))]
fn finite_or_zero<L: Lanes>(joint: Joint<L>) -> Joint<L> {
    let mut planes = joint.planes();
    for plane in 0..PLANES {
        planes[plane] = planes[plane].keep(planes[plane].abs().less(L::splat(f64::INFINITY)));
    }
    Joint::from_planes(planes)
}
