//! Easing curves, and the weight of a section that fades in and out.

use blendlane::ease::{Ease, Section};

use crate::args::{entry, unknown};
use crate::status::{BlendlaneStatus, Outcome};

/// A curve that rises from 0 at `t = 0` to 1 at `t = 1`. An `IN` curve `f` starts slowly, its `OUT`
/// curve `1 - f(1 - t)` ends slowly, and `IN_OUT` is one and then the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct BlendlaneEase(u32);

#[allow(missing_docs, reason = "each `IN` curve's formula serves the two after it")]
impl BlendlaneEase {
    /// `t`.
    pub const LINEAR: Self = Self(0);
    /// `3t^2 - 2t^3`.
    pub const SMOOTHSTEP: Self = Self(1);
    /// `1 - cos(t * pi / 2)`.
    pub const SINE_IN: Self = Self(2);
    pub const SINE_OUT: Self = Self(3);
    pub const SINE_IN_OUT: Self = Self(4);
    /// `t^2`.
    pub const QUADRATIC_IN: Self = Self(5);
    pub const QUADRATIC_OUT: Self = Self(6);
    pub const QUADRATIC_IN_OUT: Self = Self(7);
    /// `t^3`.
    pub const CUBIC_IN: Self = Self(8);
    pub const CUBIC_OUT: Self = Self(9);
    pub const CUBIC_IN_OUT: Self = Self(10);
    /// `t^4`.
    pub const QUARTIC_IN: Self = Self(11);
    pub const QUARTIC_OUT: Self = Self(12);
    pub const QUARTIC_IN_OUT: Self = Self(13);
    /// `t^5`.
    pub const QUINTIC_IN: Self = Self(14);
    pub const QUINTIC_OUT: Self = Self(15);
    pub const QUINTIC_IN_OUT: Self = Self(16);
    /// `2^(10t - 10)`.
    pub const EXPONENTIAL_IN: Self = Self(17);
    pub const EXPONENTIAL_OUT: Self = Self(18);
    pub const EXPONENTIAL_IN_OUT: Self = Self(19);
    /// `1 - sqrt(1 - t^2)`.
    pub const CIRCULAR_IN: Self = Self(20);
    pub const CIRCULAR_OUT: Self = Self(21);
    pub const CIRCULAR_IN_OUT: Self = Self(22);

    fn get(self, name: &'static str) -> Outcome<Ease> {
        let known = Ease::ALL.get(self.0 as usize).copied();
        known.ok_or_else(|| unknown(name, self.0, "BlendlaneEase"))
    }
}

/// The time during which a track plays, with a fade at each end. Times may be frames or seconds.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneSection {
    /// Its first moment.
    pub start: f64,
    /// The first moment after it, so two sections that meet never play at once.
    pub end: f64,
    /// How long its weight rises, or 0.
    pub fade_in: f64,
    /// How long its weight falls, or 0.
    pub fade_out: f64,
    /// The curve of the rise.
    pub ease_in: BlendlaneEase,
    /// The curve of the fall, which is followed backward.
    pub ease_out: BlendlaneEase,
}

/// The curve at `t`. It is exactly 0 up to `t = 0`, and exactly 1 from `t = 1`. NaN gives 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_ease_at(
    ease: BlendlaneEase,
    t: f32,
    out: *mut f32,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out, |_| Ok(ease.get("ease")?.at(t))))
}

/// The weight at `time`, which is 0 outside the section. Where the fades overlap, they multiply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_section_weight(
    section: *const BlendlaneSection,
    time: f64,
    out: *mut f32,
) -> BlendlaneStatus {
    entry!(|args| args.query("section", section, out, |given| {
        let section = Section::new(given.start, given.end)?
            .with_fade_in(given.fade_in, given.ease_in.get("section.ease_in")?)?
            .with_fade_out(given.fade_out, given.ease_out.get("section.ease_out")?)?;
        Ok(section.weight(time))
    }))
}
