//! Easing curves, and the weight of a section that fades in and out.

use blendlane::ease::{self, Ease};

use crate::enums::Enum;

#[repr(C)]
pub struct Section {
    pub start: f64,
    pub end: f64,
    pub fade_in: f64,
    pub fade_out: f64,
    pub ease_in: Enum<Ease>,
    pub ease_out: Enum<Ease>,
}

exports!(
    fn ease_at(ease: Ease, t: f32) -> f32 {
        Ok(ease.at(t))
    }

    fn section_weight(section: &Section, time: f64) -> f32 {
        let checked = ease::Section::new(section.start, section.end)?
            .with_fade_in(section.fade_in, section.ease_in.get("section.ease_in")?)?
            .with_fade_out(section.fade_out, section.ease_out.get("section.ease_out")?)?;
        Ok(checked.weight(time))
    }
);
