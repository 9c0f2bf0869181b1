//! Two-bone IK. For bones of lengths `a` and `b` to span `d`, the middle joint bends by `β`:
//!
//! ```text
//! sin²(β/2) = ((a + b)² − d²) / 4ab        cos²(β/2) = (d² − (a − b)²) / 4ab
//! ```
//!
//! The top joint then swings the limb to the target, and rolls it toward the pole.

use super::chain::Chain;
use super::geometry::*;
use crate::Error;
use crate::error::{check_finite, check_positive};
use crate::pose::math::{
    cross, difference, length, plus_scaled, product, scaled, square, through, xyz,
};
use crate::pose::{Matrix, PoseMut, Skeleton};

/// Within this share of the limb's length from the top joint, a target's direction counts less.
const NEAR: f32 = 0.05;

/// Where a [`TwoBoneIk`] puts its end joint in one frame. All of it is in model space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Reach {
    target: [f32; 3],
    pole: Option<[f32; 3]>,
    tilt: Option<[[f32; 3]; 2]>,
    weight: f32,
}

impl Reach {
    /// Puts the end joint at `target`, and keeps the rotation that it has in model space.
    pub const fn to(target: [f32; 3]) -> Self {
        Self { target, pole: None, tilt: None, weight: 1.0 }
    }

    /// Points the knee or elbow toward the point `pole`, in place of the way that it was animated.
    pub const fn with_pole(self, pole: [f32; 3]) -> Self {
        Self { pole: Some(pole), ..self }
    }

    /// Tilts the end joint as level ground, which faces `up`, would tilt to face `normal`.
    pub const fn with_tilt(self, up: [f32; 3], normal: [f32; 3]) -> Self {
        Self { tilt: Some([up, normal]), ..self }
    }

    /// Fades from the animation at 0 or less to the whole change at 1 or more.
    pub const fn with_weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }
}

/// Bends a leg or an arm so that its end reaches a point. It keeps no state between frames, so
/// all characters of a skeleton can share one. The manual's `ik.md` has an example.
#[derive(Clone, Debug)]
pub struct TwoBoneIk {
    chain: Chain,
    /// The way that the middle joint points when a straight limb bends, in the top joint's space.
    knee: Vector,
    /// The top joint's model matrix and its bone's direction, at rest.
    rest: (Matrix, Vector),
    softening: f32,
}

impl TwoBoneIk {
    /// Takes the top, middle and end joints, such as a hip, a knee and an ankle. Other joints may
    /// lie between them.
    ///
    /// # Errors
    /// A joint that is out of range or not below the one before, or a bone with no length at rest.
    pub fn new(skeleton: &Skeleton, joints: [usize; 3]) -> Result<Self, Error> {
        let chain = Chain::new(skeleton, &joints)?;
        let rest = skeleton.matrices_of(skeleton.rest().into());
        let [top, middle, end] = [0, 1, 2].map(|link| chain.place(link, &rest));
        let (upper, lower) = (difference(middle, top), difference(end, middle));
        check_positive("the upper bone's length", length(upper).into())?;
        check_positive("the lower bone's length", length(lower).into())?;

        let below_end = chain.links[2].body.iter().map(|&at| difference(xyz(rest[at][3]), end));
        let tip = below_end.max_by(|&a, &b| square(a).total_cmp(&square(b))).unwrap_or_default();
        let (top, upper) = (rest[joints[0]], unit(upper));
        let knee = back_through(&top, natural_knee(upper, unit(lower), tip));
        Ok(Self { chain, knee, rest: (top, upper), softening: 0.0 })
    }

    /// Says which way the knee or elbow points when a straight limb bends, in the model space of
    /// the rest pose. Without this, the way is found from the rest pose.
    ///
    /// # Errors
    /// A direction that is not finite, is zero, or lies along the upper bone.
    pub fn with_bend_toward(self, direction: [f32; 3]) -> Result<Self, Error> {
        let (top, upper) = &self.rest;
        let knee = across(self::direction("direction", direction)?, *upper);
        check_across("the direction's angle to the bone", knee)?;
        Ok(Self { knee: back_through(top, knee), ..self })
    }

    /// Slows the limb over the last `share` of its length, so that it does not snap straight. The
    /// end then falls short by at most a quarter of that share. The default is 0, and the share is
    /// kept within 0 to 1.
    ///
    /// # Errors
    /// A share that is not finite.
    pub fn with_softening(self, share: f32) -> Result<Self, Error> {
        check_finite("share", share.into())?;
        Ok(Self { softening: share.clamp(0.0, 1.0), ..self })
    }

    /// Turns the three joints in `pose`, and updates `matrices` from the top joint down. They must
    /// be the pose's [model matrices](Skeleton::model_matrices).
    ///
    /// # Errors
    /// A pose or slice of the wrong length, a number in `reach` that is not finite, or a direction
    /// of zero.
    #[inline]
    pub fn apply<'a>(
        &self,
        reach: Reach,
        pose: impl Into<PoseMut<'a>>,
        matrices: &mut [Matrix],
    ) -> Result<(), Error> {
        self.solve(&reach, &mut pose.into(), matrices)
    }

    fn solve(
        &self,
        reach: &Reach,
        pose: &mut PoseMut,
        matrices: &mut [Matrix],
    ) -> Result<(), Error> {
        self.chain.check(pose, matrices, reach.weight)?;
        let target = point("target", reach.target)?;
        let pole = reach.pole.map(|pole| point("pole", pole)).transpose()?;
        let tilt = match reach.tilt {
            Some([up, normal]) => between(direction("up", up)?, direction("normal", normal)?, X),
            None => NO_TURN,
        };
        if reach.weight <= 0.0 {
            return Ok(());
        }
        let [top, middle, end] = core::array::from_fn(|link| self.chain.place(link, matrices));
        let (upper, a) = split(difference(middle, top), Y);
        let (lower, b) = split(difference(end, middle), upper);
        let ((animated, _), target) = (split(difference(end, top), upper), difference(target, top));

        // A nearly straight limb has no plane to trust, and may be bent a little the wrong way.
        let mut hinge = cross(upper, lower);
        let doubt = 1.0 - square(hinge) / NEARLY_IN_LINE;
        if doubt > 0.0 {
            let knee = xyz(through(&matrices[self.chain.links[0].joint], self.knee));
            hinge = plus_scaled(hinge, unit(cross(knee, upper)), 0.5 * doubt);
        }
        let hinge = unit(hinge);

        // A limb that folded to nothing would have no direction to swing from.
        let (longest, shortest) = (a + b, (a - b).abs());
        let span = self.softened(length(target), longest).max(shortest).max(1e-4 * longest);
        // These are the half angle's sine and cosine, each times the root of `4ab`.
        let sine = libm::sqrtf(((longest - span) * (longest + span)).max(0.0));
        let cosine = libm::sqrtf((span - shortest) * (span + shortest));
        let bend = product(turn(scaled(hinge, sine), cosine), between(lower, upper, hinge));
        let along = scaled(upper, 2.0 * a * (a - b) + cosine * cosine);
        let bent = scaled(plus_scaled(along, cross(hinge, upper), sine * cosine), 0.5 / (a * span));

        let wanted = heading(target, NEAR * longest, animated, cross(animated, hinge));
        // By way of the animated direction, so that bending further does not twist the limb.
        let mut swing = product(between(animated, wanted, hinge), between(bent, animated, hinge));
        if let Some(pole) = pole {
            swing = rolled(swing, wanted, cross(bent, hinge), difference(pole, top));
        }
        let swing = share(swing, reach.weight);
        let turns = [swing, product(swing, share(bend, reach.weight)), share(tilt, reach.weight)];
        self.chain.turn(pose, matrices, |link| turns[link])
    }

    /// The span for a target at `distance`. A parabola joins the exact span to the straight limb.
    #[inline(always)]
    fn softened(&self, distance: f32, longest: f32) -> f32 {
        let zone = self.softening * longest;
        let excess = distance - (longest - zone);
        if excess <= 0.0 {
            distance
        } else if excess < 2.0 * zone {
            distance - excess * excess / (4.0 * zone)
        } else {
            longest
        }
    }
}

/// The way that a limb's middle joint points, from its bones' directions at rest. `tip` leads from
/// the end joint to the furthest joint below it.
fn natural_knee(upper: Vector, lower: Vector, tip: Vector) -> Vector {
    let (bend, toes) = (scaled(across(lower, upper), -1.0), across(tip, upper));
    // A bend of under 5° is often just how the joints were placed, so toes are the better sign.
    let has_toes = square(toes) > 0.25 * square(tip);
    if length(bend) > if has_toes { 0.087 } else { 0.01 } {
        bend
    } else if has_toes {
        toes
    } else if upper[2].abs() > 0.9 {
        Y
    } else {
        // In glTF a figure stands along Y and faces +Z. Its knees point forward, and its elbows back.
        [0.0, 0.0, if upper[1] < -0.9 { 1.0 } else { -1.0 }]
    }
}
