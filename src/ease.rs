//! Easing curves, and the weight of a section that fades in and out. Results have the same bits on
//! every platform. `docs/timeline.md` has an example.

use core::f64::consts::FRAC_PI_2;

use crate::error::{Error, check_finite, check_not_negative};

macro_rules! curves {
    ($($formula:literal $in:ident $out:ident $both:ident |$t:ident| $curve:expr;)+) => {
        /// A curve that rises from 0 at `t = 0` to 1 at `t = 1`. An `In` curve starts slowly, an
        /// `Out` curve ends slowly, and an `InOut` curve does both.
        ///
        /// The exponential curves have their usual definition, which does not quite reach 0:
        /// `ExponentialIn` steps by 1/1024 at its start, and the other two where they are slowest.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Ease {
            /// `t`.
            #[default]
            Linear,
            /// `3t² − 2t³`.
            Smoothstep,
            $(
                #[doc = concat!("`", $formula, "`.")]
                $in,
                #[doc = concat!("`1 − f(1 − t)`, where `f` is `", stringify!($in), "`.")]
                $out,
                #[doc = concat!("`", stringify!($in), "` up to ½, then `", stringify!($out), "`.")]
                $both,
            )+
        }

        impl Ease {
            /// Every curve.
            pub const ALL: &[Self] =
                &[Self::Linear, Self::Smoothstep, $(Self::$in, Self::$out, Self::$both),+];

            /// The curve `1 − f(1 − t)`.
            fn mirrored(self) -> Self {
                match self {
                    $(Self::$in => Self::$out, Self::$out => Self::$in,)+
                    symmetric => symmetric,
                }
            }

            /// The curve for `0 < t < 1`.
            fn inside(self, t: f64) -> f64 {
                match self {
                    Self::Linear => t,
                    Self::Smoothstep => t * t * (3.0 - 2.0 * t),
                    $(
                        Self::$in => {
                            let $t = t;
                            $curve
                        }
                        Self::$out => 1.0 - Self::$in.clamped(1.0 - t),
                        Self::$both if t < 0.5 => 0.5 * Self::$in.clamped(2.0 * t),
                        Self::$both => 0.5 + 0.5 * Self::$out.clamped(2.0 * t - 1.0),
                    )+
                }
            }
        }
    };
}

// `libm` gives the same bits everywhere, which the standard library's functions do not.
curves! {
    "1 − cos(t·π/2)" SineIn SineOut SineInOut |t| 1.0 - libm::cos(t * FRAC_PI_2);
    "t²" QuadraticIn QuadraticOut QuadraticInOut |t| t * t;
    "t³" CubicIn CubicOut CubicInOut |t| t * t * t;
    "t⁴" QuarticIn QuarticOut QuarticInOut |t| (t * t) * (t * t);
    "t⁵" QuinticIn QuinticOut QuinticInOut |t| (t * t) * (t * t) * t;
    "2^(10t − 10)" ExponentialIn ExponentialOut ExponentialInOut |t| libm::exp2(10.0 * t - 10.0);
    "1 − √(1 − t²)" CircularIn CircularOut CircularInOut |t| 1.0 - libm::sqrt(1.0 - t * t);
}

impl Ease {
    /// The curve at `t`. It is exactly 0 up to `t = 0`, and exactly 1 from `t = 1`. NaN gives 0.
    pub fn at(self, t: f32) -> f32 {
        self.clamped(t.into()) as f32
    }

    fn clamped(self, t: f64) -> f64 {
        if t >= 1.0 {
            1.0
        } else if t > 0.0 {
            self.inside(t)
        } else {
            0.0
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Fade {
    length: f64,
    ease: Ease,
}

impl Fade {
    fn new(length: f64, ease: Ease) -> Result<Self, Error> {
        check_not_negative("length", length)?;
        Ok(Self { length, ease })
    }

    /// The weight at `distance` from the section's edge.
    fn weight(self, distance: f64) -> f64 {
        if distance < self.length { self.ease.clamped(distance / self.length) } else { 1.0 }
    }
}

/// Refuses a negative difference of two times. With an open side, it need not be finite.
fn check_order(argument: &'static str, value: f64) -> Result<(), Error> {
    if value < 0.0 { Err(Error::Negative { argument, value }) } else { Ok(()) }
}

/// The time during which a track plays, with a fade at each end. Times may be frames or seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Section {
    start: f64,
    end: f64,
    fade_in: Fade,
    fade_out: Fade,
    holds: bool,
}

impl Section {
    /// A section with no fades. It includes `start` but not `end`, so two sections that meet never
    /// play at once. A `start` of −∞ or an `end` of ∞ leaves that side open, where a fade does
    /// nothing.
    ///
    /// # Errors
    /// Any other time that is not finite, or an end before the start.
    pub fn new(start: f64, end: f64) -> Result<Self, Error> {
        if start != f64::NEG_INFINITY {
            check_finite("start", start)?;
        }
        if end != f64::INFINITY {
            check_finite("end", end)?;
        }
        check_order("end - start", end - start)?;
        Ok(Self { start, end, fade_in: Fade::default(), fade_out: Fade::default(), holds: false })
    }

    /// The section with a weight that rises along `ease` for its first `length`, which must be finite
    /// and not negative.
    pub fn with_fade_in(self, length: f64, ease: Ease) -> Result<Self, Error> {
        Ok(Self { fade_in: Fade::new(length, ease)?, ..self })
    }

    /// As [`with_fade_in`](Self::with_fade_in), with a weight that falls for its last `length`. It
    /// follows `ease` backwards, so the same curve at both ends gives a symmetric section.
    pub fn with_fade_out(self, length: f64, ease: Ease) -> Result<Self, Error> {
        Ok(Self { fade_out: Fade::new(length, ease)?, ..self })
    }

    /// The section with a weight that stays, from its end on, at what it had reached. Scrubbing to
    /// its end or past it then still shows it.
    #[must_use]
    pub fn with_hold(self) -> Self {
        Self { holds: true, ..self }
    }

    /// This section and `next`, fading into each other while they overlap. The weight of `next`
    /// rises along `ease`, and the two weights sum to 1, so nothing shows through absolute or relative
    /// inputs of one level. An override or a higher level covers what lies below, so it needs only
    /// [`with_fade_in`](Self::with_fade_in).
    ///
    /// # Errors
    /// `next` does not start within this section or at its end, or ends before it, or the overlap is
    /// endless.
    pub fn crossfade(self, next: Self, ease: Ease) -> Result<(Self, Self), Error> {
        let overlap = self.end - next.start;
        check_not_negative("end - next.start", overlap)?;
        check_order("next.start - start", next.start - self.start)?;
        check_order("next.end - end", next.end - self.end)?;
        let leaving = Self { holds: false, ..self }.with_fade_out(overlap, ease.mirrored())?;
        Ok((leaving, next.with_fade_in(overlap, ease)?))
    }

    /// The weight at `time`. It is 0 before the section, and after it unless it holds. Where the fades
    /// overlap, they multiply.
    pub fn weight(&self, time: f64) -> f32 {
        let is_held = self.holds && time >= self.end;
        if !(is_held || (self.start..self.end).contains(&time)) {
            return 0.0;
        }
        let time = time.min(self.end);
        let weight = self.fade_in.weight(time - self.start) * self.fade_out.weight(self.end - time);
        // Even steps round `w` and `1 − w` alike, so that a crossfade's weights sum to exactly 1.
        const STEPS: f64 = (1 << f32::MANTISSA_DIGITS) as f64;
        (libm::rint(weight * STEPS) / STEPS) as f32
    }
}
