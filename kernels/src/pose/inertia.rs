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
//! That cubic has the control points `X`, `X + V·duration/3`, 0 and 0. A switch limits `V` so that
//! the second lies between the two motions, or for a rotation near them. The whole curve then does.
//!
//! A rotation's offset is four plain numbers, so fading it needs no trigonometry. The sum that is
//! normalised is never zero: its `w` is positive by the time that the rest of it can vanish.

use super::layer::joint_weights;
use super::view::{ROTATIONS, View, ViewMut, float_count, load_planes, offset};
use crate::dispatch::Cpu;
use crate::error::{Error, check_length};
use crate::rule::rotation::{Quat, conjugate, dot, identity, normalised, product};
use crate::rule::{Mode, Weight, scaled, select};
use crate::simd::{BLOCK, Isa, Kernel, Lanes, low_bits};

/// How far a rotation's second control point may stray: this much, and this share of the offset.
/// Limiting a velocity is a jolt, and this spares most joints one for about 5° of overshoot.
const TURN_SLACK: [f64; 2] = [0.096, 0.3];

/// The planes of translation and scale.
const NUMBER_PLANES: [usize; 6] = [0, 1, 2, 7, 8, 9];

/// The floats of a motion at the moment of a switch, and a moment earlier or later.
#[derive(Clone, Copy, Debug)]
pub struct Motion<'a> {
    pub now: &'a [f32],
    pub nearby: &'a [f32],
    /// One over the signed seconds from `now` to `nearby`, or 0 if they give no velocity.
    pub rate: f32,
}

/// How far the joints' offsets have faded.
#[derive(Clone, Copy, Debug)]
pub struct Fade<'a> {
    /// The seconds since the offsets were recorded.
    pub elapsed: f32,
    /// The seconds that each joint's offset lasts, in whole blocks, so that the last vector needs no care.
    pub durations: &'a [f32],
}

impl Fade<'_> {
    /// What to divide by for a duration of zero. Every other duration is longer.
    pub const LEAST_DIVISOR: f32 = 1e-6;

    /// `[a, b]`, and how fast they change per second. All are zero once the duration is over.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn shares_and_slopes<L: Lanes<Float = f32>>(self, duration: L) -> [[L; 2]; 2] {
        let (elapsed, three) = (L::splat(self.elapsed.into()), L::splat(3.0));
        let divisor = L::splat(Self::LEAST_DIVISOR.into()).at_least(duration);
        let left = L::zero().at_least(duration - elapsed) / divisor;
        let square = left * left;
        let slope = L::splat(6.0) * (square - left) / divisor;
        [
            [square * (three - (left + left)), square * elapsed],
            [slope, three * square - (left + left)],
        ]
    }
}

/// A change from one motion to another, perhaps while an earlier offset is still fading.
#[derive(Clone, Copy, Debug)]
pub struct Switch<'a> {
    /// The number of joints, or of curves if the motions have only one float for each.
    pub count: usize,
    /// The motion that ends, without the earlier offset, and the one that begins.
    pub motions: [Motion<'a>; 2],
    /// The share of each joint's difference to record.
    pub mask: Option<&'a [f32]>,
    /// How far the earlier offset has faded.
    pub fade: Fade<'a>,
    /// The old motion's floats and the new durations, which limit the offset's velocity. An
    /// interrupted fade has not reached that motion, and may go on towards it. `None` limits later.
    pub limits: Option<[&'a [f32]; 2]>,
}

/// Replaces the offset `[X, V]` with the one that hides `switch`. A joint whose mask is 0 gets
/// the value and velocity that its earlier offset has reached.
pub fn record_offset(cpu: Cpu, switch: Switch, offset: [&mut [f32]; 2]) -> Result<(), Error> {
    let Switch { count, motions: [old, new], mask, fade, limits } = switch;
    let [limit, durations] = limits.unwrap_or([old.now, fade.durations]);
    let is_pose = old.now.len() != count;
    for own in [&*offset[0], &*offset[1], old.now, old.nearby, new.now, new.nearby, limit] {
        check_length("floats", if is_pose { float_count(count) } else { count }, own.len())?;
    }
    check_length("mask", count, mask.map_or(count, <[f32]>::len))?;
    check_length("durations", count.next_multiple_of(BLOCK), fade.durations.len())?;
    check_length("durations", count.next_multiple_of(BLOCK), durations.len())?;
    let mut record = Record { switch, offset };
    if is_pose {
        cpu.run(record);
    } else {
        // SAFETY: every slice has just been found to have a float for each curve.
        (0..count).for_each(|at| unsafe { record.record_number::<f32>(at, record.joints(at)) });
    }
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
    check_length("durations", pose.joints().next_multiple_of(BLOCK), fade.durations.len())?;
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
    #[inline(always)]
    fn run<I: Isa>(mut self) {
        let (joints, width) = (self.pose.joints(), I::F32::WIDTH);
        if joints == 0 {
            return;
        }
        let (whole, last) = (joints - joints % width, (joints - 1) / width * width);
        // SAFETY: `add_offset` matched all four poses and the durations, and each vector starts at a
        // joint that is a multiple of the width.
        unsafe {
            let (fade, durations) = (self.fade, self.fade.durations);
            let [mut shares, _] = fade.shares_and_slopes::<I::F32>(plane(durations, 0));
            for first in (0..whole).step_by(width) {
                // Everything waits for the shares, so they are worked out one vector ahead.
                let [next, _] = fade.shares_and_slopes(plane(durations, last.min(first + width)));
                self.add_to_vector(first, shares, None);
                shares = next;
            }
            if whole < joints {
                self.add_to_vector(whole, shares, Some(I::F32::mask(low_bits(joints - whole))));
            }
        }
    }
}

impl Add<'_> {
    /// It works a plane at a time, since three whole joints would spill. `live` gives the lanes that
    /// are joints, if some are padding.
    ///
    /// # Safety
    /// `first` is a joint, and a multiple of the width.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn add_to_vector<L: Lanes<Float = f32>>(
        &mut self,
        first: usize,
        [a, b]: [L; 2],
        live: Option<L::Mask>,
    ) {
        let ([value, velocity], b) = (self.offset, Weight::unmasked(b));
        let rotations = offset(first) + ROTATIONS;
        // SAFETY: a view holds whole blocks, so the block of the joint `first` has all ten planes.
        unsafe {
            // Only the last multiplication waits for the root and the division, so the product and
            // the other planes hide their latency.
            let faded = b.add(scaled(value.planes(rotations), a), velocity.planes(rotations));
            let sum = plus_identity(faded);
            let inverse_length = L::one() / dot(sum, sum).sqrt();
            let own = self.pose.view().planes(rotations);
            self.original.overwrite(rotations, own);
            let turned = product(sum, own);
            for number in NUMBER_PLANES {
                let at = offset(first) + number * BLOCK;
                let [own] = self.pose.view().planes::<L, 1>(at);
                self.original.overwrite(at, [own]);
                let shown = own + b.add::<1>(scaled(value.planes(at), a), velocity.planes(at))[0];
                let shown = if let Some(live) = live { L::select(live, shown, own) } else { shown };
                self.pose.overwrite(at, [shown]);
            }
            let shown = scaled(turned, inverse_length);
            let shown = if let Some(live) = live { select(live, shown, own) } else { shown };
            self.pose.overwrite(rotations, shown);
        }
    }
}

struct Record<'a> {
    switch: Switch<'a>,
    offset: [&'a mut [f32]; 2],
}

impl Kernel for Record<'_> {
    #[inline(always)]
    fn run<I: Isa>(mut self) {
        let vectors = (0..self.switch.count).step_by(I::F32::WIDTH);
        // SAFETY: `record_offset` matched every pose, the durations and the mask to the offset, and
        // `first` steps by the width. A pose is whole blocks, each with all ten planes.
        unsafe {
            for first in vectors.clone() {
                self.record_rotation(offset(first) + ROTATIONS, self.joints::<I::F32>(first));
            }
            // A rotation's record is one long chain of roots. The rest is quicker when apart from it.
            for first in vectors {
                let joints = self.joints::<I::F32>(first);
                if let Some([old, _]) = self.switch.limits {
                    self.limit_rotation(offset(first) + ROTATIONS, old, joints);
                }
                for plane in NUMBER_PLANES {
                    self.record_number(offset(first) + plane * BLOCK, joints);
                }
            }
        }
    }
}

/// What all planes of a vector of joints have in common.
#[derive(Clone, Copy)]
struct Joints<L> {
    /// How much of the difference between the two motions counts.
    share: L,
    /// Turns the distance to the second control point into a velocity: 3 over the new duration.
    reach: L,
    /// The earlier offset's `[a, b]`, and their slopes.
    faded: [[L; 2]; 2],
}

/// It works a plane or a rotation at a time, since whole joints would spill.
///
/// Every method needs a multiple of the width: a joint `first`, or a place `at` in a plane of its kind.
impl Record<'_> {
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn joints<L: Lanes<Float = f32>>(&self, first: usize) -> Joints<L> {
        let (mut share, mut reach) = (L::one(), L::one());
        // SAFETY: `record_offset` matched the mask and both sets of durations to the offset.
        unsafe {
            if let Some(mask) = self.switch.mask {
                let weight = joint_weights::<L>(Mode::Absolute, 1.0, mask, first);
                share = L::select(weight.replaces(), share, weight.keep(weight.value));
            }
            if let Some([_, durations]) = self.switch.limits {
                let duration = plane(durations, first);
                reach = L::splat(3.0) / L::splat(Fade::LEAST_DIVISOR.into()).at_least(duration);
            }
            let fade = self.switch.fade;
            Joints { share, reach, faded: fade.shares_and_slopes(plane(fade.durations, first)) }
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn record_number<L: Lanes<Float = f32>>(&mut self, at: usize, joints: Joints<L>) {
        let (Switch { motions: [old, new], limits, .. }, share) = (self.switch, joints.share);
        // SAFETY: `record_offset` matched every pose to the one that `at` lies in.
        unsafe {
            let [earlier, earlier_velocity] = self.earlier(at, joints);
            let (from, to) = (plane::<L>(old.now, at), plane::<L>(new.now, at));
            let old_velocity = L::splat(old.rate.into()) * (plane::<L>(old.nearby, at) - from);
            let new_velocity = L::splat(new.rate.into()) * (plane::<L>(new.nearby, at) - to);
            let value = earlier + share * (from - to);
            let mut velocity = earlier_velocity + share * (old_velocity - new_velocity);
            if let Some([old, _]) = limits {
                let gap = share * (plane::<L>(old, at) - to);
                velocity = limited([value, velocity], gap, L::zero(), joints.reach);
            }
            self.store(at, [value, velocity], [earlier, earlier_velocity], share);
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn record_rotation<L: Lanes<Float = f32>>(&mut self, at: usize, joints: Joints<L>) {
        let (Switch { motions: [old, new], .. }, share) = (self.switch, joints.share);
        let mut earlier = [[L::zero(); 4]; 2];
        // SAFETY: `record_offset` matched every pose to the one whose rotations start at `at`.
        unsafe {
            for part in 0..4 {
                [earlier[0][part], earlier[1][part]] = self.earlier(at + part * BLOCK, joints);
            }
            let [value, velocity] =
                turn_after_switch(earlier, old.turning(at), new.turning(at), share);
            for part in 0..4 {
                let earlier = [earlier[0][part], earlier[1][part]];
                self.store(at + part * BLOCK, [value[part], velocity[part]], earlier, share);
            }
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn limit_rotation<L: Lanes<Float = f32>>(
        &mut self,
        at: usize,
        old: &[f32],
        joints: Joints<L>,
    ) {
        // SAFETY: `record_offset` matched every pose to the one whose rotations start at `at`.
        unsafe {
            let value @ [x, y, z, _] = rotation::<L>(self.offset[0], at);
            let velocity = rotation::<L>(self.offset[1], at);
            // Both rotations are near enough to unit length for a limit.
            let gap =
                product(rotation(old, at), conjugate(rotation(self.switch.motions[1].now, at)));
            let mut gap = scaled(gap, L::one().flip(dot(gap, plus_identity(value)).signs()));
            gap[3] = gap[3] - L::one();
            let sine = (x * x + y * y + z * z).sqrt();
            let slack = L::splat(TURN_SLACK[0]) + L::splat(TURN_SLACK[1]) * sine;
            // A turn changes `w` in proportion to the sine of half its angle.
            let slack = [slack, slack, slack, slack * sine];
            for part in 0..4 {
                let (offset, Joints { share, reach, .. }) = ([value[part], velocity[part]], joints);
                let velocity = limited(offset, share * gap[part], slack[part], reach);
                self.store(at + part * BLOCK, [value[part], velocity], offset, share);
            }
        }
    }

    /// The value and velocity that the earlier offset has reached.
    #[inline(always)]
    unsafe fn earlier<L: Lanes<Float = f32>>(&self, at: usize, joints: Joints<L>) -> [L; 2] {
        let ([value, velocity], [[a, b], [a_slope, b_slope]]) = (&self.offset, joints.faded);
        // SAFETY: `record_offset` matched both parts of the offset.
        let (x, v) = unsafe { (plane::<L>(value, at), plane::<L>(velocity, at)) };
        [a * x + b * v, a_slope * x + b_slope * v]
    }

    /// Writes a value and a velocity. A joint with no share keeps the `earlier` ones, since
    /// normalising its turn would bend its course.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn store<L: Lanes<Float = f32>>(
        &mut self,
        at: usize,
        new: [L; 2],
        earlier: [L; 2],
        share: L,
    ) {
        for part in 0..2 {
            let chosen = L::select(share.is_nonzero(), new[part], earlier[part]);
            // A NaN in an offset would pass into every later one, long after the pose that caused it.
            let finite = chosen.keep(chosen.abs().less(L::splat(f64::INFINITY)));
            // SAFETY: a vector from `at` lies in the offset, which `Record` borrows exclusively.
            unsafe { finite.store(self.offset[part].as_mut_ptr().add(at)) }
        }
    }
}

impl Motion<'_> {
    /// A rotation `q`, and the `h` for which `dq/dt = h·q`: half its angular velocity.
    ///
    /// # Safety
    /// `at` is the place of a vector of rotations in both poses.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn turning<L: Lanes<Float = f32>>(self, at: usize) -> [Quat<L>; 2] {
        // SAFETY: `record_offset` matched both poses to the one that `at` lies in.
        let (value, nearby) = unsafe { (rotation(self.now, at), rotation(self.nearby, at)) };
        // `2·tan(φ/2)` stands for the half angle φ, to within 0.3% for a turn of 20°.
        let ([x, y, z, w], rate) = (turn_between(value, nearby), L::splat(self.rate.into()));
        [value, scaled([x, y, z, L::zero()], (rate + rate) / (L::one() + w))]
    }
}

/// # Safety
/// A vector from `at` lies in `floats`.
#[inline(always)]
unsafe fn plane<L: Lanes<Float = f32>>(floats: &[f32], at: usize) -> L {
    // SAFETY: the caller found those floats.
    unsafe { L::load(floats.as_ptr().add(at)) }
}

/// # Safety
/// `at` is the place of a vector of rotations in the pose that `floats` hold.
#[inline(always)]
unsafe fn rotation<L: Lanes<Float = f32>>(floats: &[f32], at: usize) -> Quat<L> {
    // SAFETY: a pose is whole blocks, so the other three planes follow.
    unsafe { load_planes(floats.as_ptr().add(at)) }
}

/// The offset from `new` that shows what `old` showed with the `earlier` offset, at the same
/// velocity. Each is a value and its velocity. Only `share` of the two motions' difference counts.
#[cfg_attr(not(unoptimised), inline(always))]
fn turn_after_switch<L: Lanes>(
    [earlier, earlier_velocity]: [Quat<L>; 2],
    [old, old_velocity]: [Quat<L>; 2],
    [new, new_velocity]: [Quat<L>; 2],
    share: L,
) -> [Quat<L>; 2] {
    // The earlier turn `o`, and its derivative through the normalisation.
    let sum = plus_identity(earlier);
    let inverse_length = L::one() / dot(sum, sum).sqrt();
    let turn = scaled(sum, inverse_length);
    let change = scaled(earlier_velocity, inverse_length);
    let change = Weight::unmasked(dot(turn, change).negated()).add(change, turn);

    // With `r = old·new⁻¹`, the turn becomes `o·r`, and `dr/dt = h_old·r − r·h_new`.
    let [x, y, z, w] = scaled(turn_between(new, old), share);
    let gap = normalised([x, y, z, w + (L::one() - share)], identity());
    let change = product(Weight::unmasked(share).add(change, product(turn, old_velocity)), gap);
    let turn = product(turn, gap);
    let change = Weight::unmasked(share.negated()).add(change, product(turn, new_velocity));

    // A rotation of no length gets no offset, like one that is not finite.
    let unit = L::one().keep((dot(old, old) * dot(new, new)).is_nonzero());
    let short_way = unit.flip(turn[3].signs());
    let [x, y, z, w] = scaled(turn, short_way);
    [[x, y, z, w - unit], scaled(change, short_way)]
}

/// The nearest velocity that puts an offset's second control point within `slack` of the range of
/// its own value, the new motion (0) and the old one (`gap`).
#[inline(always)]
fn limited<L: Lanes>([value, velocity]: [L; 2], gap: L, slack: L, reach: L) -> L {
    let down = (value.at_least(value - gap).at_least(L::zero()) + slack) * reach;
    let up = (value.negated().at_least(gap - value).at_least(L::zero()) + slack) * reach;
    velocity.at_least(down.negated()).negated().at_least(up.negated()).negated()
}

/// `to·from⁻¹` at unit length, the short way.
#[cfg_attr(not(unoptimised), inline(always))]
fn turn_between<L: Lanes>(from: Quat<L>, to: Quat<L>) -> Quat<L> {
    let turn = normalised(product(to, conjugate(from)), identity());
    scaled(turn, L::one().flip(turn[3].signs()))
}

#[cfg_attr(not(unoptimised), inline(always))]
fn plus_identity<L: Lanes>([x, y, z, w]: Quat<L>) -> Quat<L> {
    [x, y, z, w + L::one()]
}
