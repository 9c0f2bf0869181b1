//! Points and directions. Unlike `math`, this is in `f32`, since it runs in every frame.

use core::ops::{Add, Mul, Sub};

use crate::Error;
use crate::error::{check_finite, check_positive};
use crate::pose::{Matrix, math};

/// Longer vectors are shortened to this, so that their squares do not overflow.
const FAR: f32 = 1e12;

#[derive(Clone, Copy, Debug)]
pub(super) struct Vector(pub f32, pub f32, pub f32);

impl Vector {
    pub const ZERO: Self = Self(0.0, 0.0, 0.0);
    pub const X: Self = Self(1.0, 0.0, 0.0);
    pub const Y: Self = Self(0.0, 1.0, 0.0);
    pub const Z: Self = Self(0.0, 0.0, 1.0);

    /// A caller's point, which must be finite.
    #[inline]
    pub fn point(argument: &'static str, parts: [f32; 3]) -> Result<Self, Error> {
        let point = Self::from(parts);
        if point.square() < FAR * FAR {
            Ok(point)
        } else {
            Ok(Self::extreme_direction(argument, parts)? * FAR)
        }
    }

    /// A caller's direction at unit length. It must be finite, and not zero.
    #[inline]
    pub fn direction(argument: &'static str, parts: [f32; 3]) -> Result<Self, Error> {
        let direction = Self::from(parts);
        if direction.square().is_normal() {
            Ok(direction.unit())
        } else {
            Self::extreme_direction(argument, parts)
        }
    }

    #[cold]
    fn extreme_direction(argument: &'static str, parts: [f32; 3]) -> Result<Self, Error> {
        let parts = math::wide(parts);
        parts.iter().try_for_each(|&part| check_finite(argument, part))?;
        let length = math::length(parts);
        check_positive(argument, length)?;
        Ok(math::narrow(parts.map(|part| part / length)).into())
    }

    #[inline]
    pub fn column(matrix: &Matrix, index: usize) -> Self {
        let [x, y, z, _] = matrix[index];
        Self(x, y, z)
    }

    /// Where a joint is in model space.
    #[inline]
    pub fn place(matrix: &Matrix) -> Self {
        Self::column(matrix, 3)
    }

    /// This direction of a joint's own space, in model space.
    #[inline]
    pub fn through(self, matrix: &Matrix) -> Self {
        Self::column(matrix, 0) * self.0
            + Self::column(matrix, 1) * self.1
            + Self::column(matrix, 2) * self.2
    }

    /// The reverse of `through`, times the square of the matrix's uniform scale.
    #[inline]
    pub fn back_through(self, matrix: &Matrix) -> Self {
        let along = |axis| self.dot(Self::column(matrix, axis));
        Self(along(0), along(1), along(2))
    }

    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    #[inline]
    pub fn cross(self, Self(x, y, z): Self) -> Self {
        Self(self.1 * z - self.2 * y, self.2 * x - self.0 * z, self.0 * y - self.1 * x)
    }

    #[inline]
    pub fn square(self) -> f32 {
        self.dot(self)
    }

    #[inline]
    pub fn length(self) -> f32 {
        libm::sqrtf(self.square())
    }

    /// Not finite, if the vector has no length.
    #[inline]
    pub fn unit(self) -> Self {
        self * (1.0 / self.length())
    }

    /// The direction and the length. A vector with no length points along `fallback`.
    #[inline]
    pub fn split(self, fallback: Self) -> (Self, f32) {
        let length = self.length();
        (if length > 1e-15 { self * (1.0 / length) } else { fallback }, length)
    }

    /// The direction of this offset to a target. Within `near`, it eases to the unit vector `ahead`,
    /// by way of `aside`, so that a target which goes straight through zero does not reverse it.
    #[inline(always)]
    pub fn heading(self, near: f32, ahead: Self, aside: Self) -> Self {
        let distance = self.length();
        if distance < near {
            let push = ahead + aside * (2.0 * distance / near);
            (self + push * (near - distance)).split(ahead).0
        } else {
            self * (1.0 / distance)
        }
    }

    /// The part at right angles to the unit vector `axis`.
    #[inline]
    pub fn across(self, axis: Self) -> Self {
        self - axis * self.dot(axis)
    }
}

/// Refuses what is left of a unit vector across an axis, if that is only rounding.
pub(super) fn check_across(argument: &'static str, across: Vector) -> Result<(), Error> {
    if across.length() > 1e-4 { Ok(()) } else { Err(Error::NotPositive { argument, value: 0.0 }) }
}

impl From<[f32; 3]> for Vector {
    #[inline]
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self(x, y, z)
    }
}

impl Add for Vector {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

impl Sub for Vector {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }
}

impl Mul<f32> for Vector {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f32) -> Self {
        Self(self.0 * factor, self.1 * factor, self.2 * factor)
    }
}
