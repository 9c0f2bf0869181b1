//! Rotations that are built from directions, with no trigonometry.

use core::ops::Mul;

use super::vector::Vector;

/// The squared sine of 14.5°. Directions closer than that to one line give no steady plane.
pub(super) const NEARLY_IN_LINE: f32 = 1.0 / 16.0;

/// A quaternion of any length, since a root to normalise each one would be most of the work.
#[derive(Clone, Copy, Debug)]
pub(super) struct Turn {
    pub axis: Vector,
    pub w: f32,
}

impl Turn {
    pub const NONE: Self = Self { axis: Vector::ZERO, w: 1.0 };

    /// The shortest turn between unit vectors. Its length is twice the cosine of half its angle.
    /// Between opposite vectors it is a half turn about the axis nearest to `hint`.
    #[inline(always)]
    pub fn between(from: Vector, to: Vector, hint: Vector) -> Self {
        // This keeps its precision near a half turn, where `1 + from · to` would cancel.
        let halfway = from + to;
        let w = 0.5 * halfway.square();
        if w < 1e-10 { Self::half(from, hint) } else { Self { axis: from.cross(halfway), w } }
    }

    #[cold]
    fn half(from: Vector, hint: Vector) -> Self {
        let axes = [hint, Vector::X, Vector::Y].map(|axis| axis.across(from));
        let axis = axes.into_iter().find(|axis| axis.square() > 0.1).unwrap_or(hint);
        Self { axis: axis * 1e-5, w: 0.0 }
    }

    /// This turn, and then a roll about `axis` that brings the turned `side` round to `pole`.
    /// `axis` and `side` are unit vectors. The roll fades out as the pole comes in line with the
    /// axis, where it would flip.
    #[inline(always)]
    pub fn rolled(self, axis: Vector, side: Vector, pole: Vector) -> Self {
        let (side, across) = (self.rotate(side), pole.across(axis));
        let (mut cosine, mut sine) = (side.dot(across), side.dot(across.cross(axis)));
        let (square, steady) = (cosine * cosine + sine * sine, NEARLY_IN_LINE * pole.square());
        if square < 1e-30 {
            return self;
        }
        let mut length = libm::sqrtf(square);
        if square < steady {
            let (share, rest) = (square / steady / length, 1.0 - square / steady);
            (cosine, sine) = (cosine * share, sine * share);
            // From a pole that is straight behind, go round by the side and not through zero.
            (cosine, sine) = (cosine + rest, sine - 2.0 * rest * at_most(cosine, 0.0));
            length = libm::sqrtf(cosine * cosine + sine * sine);
        }
        // Both are the half angle's sine and cosine, times a factor. Each cancels at one end.
        let (sine, w) =
            if cosine < 0.0 { (length - cosine, sine) } else { (sine, length + cosine) };
        let scale = 1.0 / length;
        Self { axis: axis * (sine * scale), w: w * scale } * self
    }

    /// About `weight` of this turn. A part of a half turn could go either way round, so it fades
    /// out from 151° on.
    #[inline(always)]
    pub fn share(self, weight: f32) -> Self {
        if weight >= 1.0 {
            return self;
        }
        let whole = self.unit();
        whole.mixed(weight * (4.0 * whole.w).clamp(-1.0, 1.0), 1.0 - weight)
    }

    /// The sum of `own` times this quaternion and `none` times the identity.
    #[inline(always)]
    pub fn mixed(self, own: f32, none: f32) -> Self {
        Self { axis: self.axis * own, w: self.w * own + none }
    }

    #[inline(always)]
    pub fn inverse(self) -> Self {
        // Any multiple would do, but this one keeps products of short quaternions from underflow.
        let scale = 2.0 / self.square();
        Self { axis: self.axis * -scale, w: self.w * scale }
    }

    #[inline(always)]
    pub fn square(self) -> f32 {
        self.axis.square() + self.w * self.w
    }

    /// No turn in place of one that is zero or not finite, as a bone with no length gives.
    #[inline(always)]
    pub fn or_none(self) -> Self {
        if self.square().is_normal() { self } else { Self::NONE }
    }

    #[inline(always)]
    pub fn unit(self) -> Self {
        let scale = 1.0 / libm::sqrtf(self.square());
        Self { axis: self.axis * scale, w: self.w * scale }
    }

    #[inline(always)]
    pub fn rotate(self, vector: Vector) -> Vector {
        let across = self.axis.cross(vector);
        vector + (across * self.w + self.axis.cross(across)) * (2.0 / self.square())
    }

    /// Where the turn takes each axis.
    #[inline(always)]
    pub fn basis(self) -> [Vector; 3] {
        let (Vector(x, y, z), w) = (self.axis, self.w);
        let Vector(x2, y2, z2) = self.axis * (2.0 / self.square());
        let (xx, yy, zz) = (x * x2, y * y2, z * z2);
        let (xy, xz, yz) = (x * y2, x * z2, y * z2);
        let (wx, wy, wz) = (w * x2, w * y2, w * z2);
        [
            Vector(1.0 - (yy + zz), xy + wz, xz - wy),
            Vector(xy - wz, 1.0 - (xx + zz), yz + wx),
            Vector(xz + wy, yz - wx, 1.0 - (xx + yy)),
        ]
    }
}

/// `self` after `first`.
impl Mul for Turn {
    type Output = Self;

    #[inline(always)]
    fn mul(self, first: Self) -> Self {
        Self {
            axis: first.axis * self.w + self.axis * first.w + self.axis.cross(first.axis),
            w: self.w * first.w - self.axis.dot(first.axis),
        }
    }
}

impl From<[f32; 4]> for Turn {
    #[inline(always)]
    fn from([x, y, z, w]: [f32; 4]) -> Self {
        Self { axis: Vector(x, y, z), w }
    }
}

impl From<Turn> for [f32; 4] {
    #[inline(always)]
    fn from(Turn { axis: Vector(x, y, z), w }: Turn) -> Self {
        [x, y, z, w]
    }
}

// Unlike `min` and `max`, these give the same sign of zero on every platform.

#[inline(always)]
pub(super) fn at_most(value: f32, ceiling: f32) -> f32 {
    if value < ceiling { value } else { ceiling }
}

#[inline(always)]
pub(super) fn at_least(value: f32, floor: f32) -> f32 {
    if value > floor { value } else { floor }
}
