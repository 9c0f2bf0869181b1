//! Easing curves and the weights of sections.

use blendlane::Error;
use blendlane::ease::Ease::{self, *};
use blendlane::ease::Section;

#[test]
fn each_family_has_its_known_values() {
    // Each `In` curve at ½.
    let families = [
        ([SineIn, SineOut, SineInOut], 1.0 - 0.5f64.sqrt()),
        ([QuadraticIn, QuadraticOut, QuadraticInOut], 0.25),
        ([CubicIn, CubicOut, CubicInOut], 0.125),
        ([QuarticIn, QuarticOut, QuarticInOut], 0.0625),
        ([QuinticIn, QuinticOut, QuinticInOut], 0.03125),
        ([ExponentialIn, ExponentialOut, ExponentialInOut], 0.03125),
        ([CircularIn, CircularOut, CircularInOut], 1.0 - 0.75f64.sqrt()),
    ];
    for ([start, end, both], half) in families {
        let actual = [start.at(0.5), end.at(0.5), both.at(0.25), both.at(0.5), both.at(0.75)];
        assert_eq!(actual, [half, 1.0 - half, half / 2.0, 0.5, 1.0 - half / 2.0].map(|y| y as f32));
    }
    assert_eq!([Linear.at(0.25), Smoothstep.at(0.25)], [0.25, 0.15625]);
    assert_eq!([QuinticIn.at(0.25), ExponentialIn.at(0.75)], [1.0 / 1024.0, 0.17677669]);
}

#[test]
fn every_curve_rises_from_exactly_0_to_exactly_1() {
    assert_eq!(Ease::ALL.len(), 23);
    for ease in Ease::ALL {
        for t in [f32::NEG_INFINITY, -1.0, -0.0, 0.0, f32::NAN] {
            assert_eq!(ease.at(t).to_bits(), 0, "{ease:?} at {t}");
        }
        assert_eq!([1.0, 1.5, f32::INFINITY].map(|t| ease.at(t)), [1.0; 3], "{ease:?}");
        assert!((0..=1000).map(|step| ease.at(step as f32 / 1000.0)).is_sorted(), "{ease:?}");
    }
}

#[test]
fn fades_multiply_where_they_overlap() -> Result<(), Error> {
    let section = Section::new(0.0, 10.0)?.with_fade_in(8.0, Linear)?.with_fade_out(8.0, Linear)?;
    let weights = [0.0, 1.0, 5.0, 9.0, 10.0].map(|frame| section.weight(frame));
    assert_eq!(weights, [0.0, 0.125, 0.390625, 0.125, 0.0]);
    let eased = Section::new(0.0, 10.0)?.with_fade_out(4.0, QuadraticIn)?;
    assert_eq!([6.0, 8.0].map(|frame| eased.weight(frame)), [1.0, 0.25]);
    Ok(())
}

#[test]
fn a_section_includes_its_start_but_not_its_end() -> Result<(), Error> {
    let cut = Section::new(-2.0, 3.0)?.with_fade_in(0.0, SineIn)?;
    let weights = [-2.1, -2.0, 2.9, 3.0, f64::NAN].map(|time| cut.weight(time));
    assert_eq!((weights, Section::new(1.0, 1.0)?.weight(1.0)), ([0.0, 1.0, 1.0, 0.0, 0.0], 0.0));
    Ok(())
}

#[test]
fn bad_times_are_refused() {
    let section = Section::new(0.0, 1.0).unwrap();
    let refusals = [
        (Section::new(f64::NAN, 1.0), "`start` is NaN, but must be finite"),
        (Section::new(0.0, f64::NEG_INFINITY), "`end` is -inf, but must be finite"),
        (Section::new(f64::INFINITY, f64::INFINITY), "`start` is inf, but must be finite"),
        (Section::new(3.0, 1.0), "`end - start` is -2.0, but must not be negative"),
        (section.with_fade_in(-1.0, Linear), "`length` is -1.0, but must not be negative"),
        (section.with_fade_out(f64::NAN, Linear), "`length` is NaN, but must be finite"),
    ];
    for (result, message) in refusals {
        assert_eq!(result.unwrap_err().to_string(), message);
    }
}

#[test]
fn a_section_may_be_open_at_either_side() -> Result<(), Error> {
    let faded = |start, end| {
        Section::new(start, end)?.with_fade_in(4.0, Linear)?.with_fade_out(2.0, QuadraticIn)
    };
    let (until, from) = (faded(f64::NEG_INFINITY, 2.0)?, faded(0.0, f64::INFINITY)?);
    let times = [f64::MIN, 1.0, f64::MAX];
    assert_eq!(times.map(|time| until.weight(time)), [1.0, 0.25, 0.0]);
    assert_eq!(times.map(|time| from.weight(time)), [0.0, 0.25, 1.0]);
    Ok(())
}

#[test]
fn a_crossfades_weights_sum_to_exactly_1() -> Result<(), Error> {
    for &ease in Ease::ALL {
        let (a, b) =
            Section::new(0.0, 3.1)?.with_hold().crossfade(Section::new(0.7, 9.0)?, ease)?;
        for time in (0..400).map(|step| f64::from(step) / 100.0) {
            let [a, b] = [a, b].map(|section| f64::from(section.weight(time)));
            assert_eq!(a + b, 1.0, "{ease:?} at {time}");
        }
        assert!((b.weight(1.3) - ease.at(0.25)).abs() < 1e-6, "{ease:?}");
    }
    Ok(())
}

#[test]
fn only_sections_that_follow_each_other_crossfade() -> Result<(), Error> {
    let first = Section::new(2.0, 6.0)?;
    let refusal = |start, end| {
        first.crossfade(Section::new(start, end).unwrap(), Linear).unwrap_err().to_string()
    };
    assert_eq!(refusal(7.0, 9.0), "`end - next.start` is -1.0, but must not be negative");
    assert_eq!(refusal(1.0, 9.0), "`next.start - start` is -1.0, but must not be negative");
    assert_eq!(refusal(3.0, 5.0), "`next.end - end` is -1.0, but must not be negative");
    assert_eq!(refusal(f64::NEG_INFINITY, 9.0), "`end - next.start` is inf, but must be finite");
    let (a, b) = first.crossfade(Section::new(6.0, 9.0)?, CubicIn)?;
    assert_eq!([a.weight(5.9), a.weight(6.0), b.weight(6.0)], [1.0, 0.0, 1.0]);
    Ok(())
}

#[test]
fn a_section_that_holds_keeps_the_weight_of_its_end() -> Result<(), Error> {
    let held = Section::new(0.0, 4.0)?.with_hold();
    let weights = |section: Section| {
        [-1.0, 2.0, 4.0, f64::INFINITY, f64::NAN].map(|time| section.weight(time))
    };
    assert_eq!(weights(held), [0.0, 1.0, 1.0, 1.0, 0.0]);
    assert_eq!(weights(held.with_fade_in(8.0, Linear)?), [0.0, 0.25, 0.5, 0.5, 0.0]);
    assert_eq!(weights(held.with_fade_out(4.0, Linear)?), [0.0, 0.5, 0.0, 0.0, 0.0]);
    Ok(())
}
