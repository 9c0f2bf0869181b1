//! The one-shot tier.

use blendlane::{Kind, Mode};

use crate::by_kind::{ByKind, Tier};
use crate::enums::{Backend, Weighting};
use crate::export::{Values, ValuesMut};

pub struct Accumulator(ByKind<Self>);

impl Tier for Accumulator {
    type Of<K: Kind> = blendlane::Accumulator<K>;
}

exports!(
    fn accumulator_create(kind: u32, channel_count: usize) -> Box<Accumulator> {
        Ok(Accumulator(new_by_kind!(kind, blendlane::Accumulator::new(channel_count)?)).into())
    }

    fn accumulator_set_threshold(accumulator: &mut Accumulator, threshold: f32) {
        by_kind!(&mut accumulator.0, |typed| Ok(typed.set_threshold(threshold)?))
    }

    fn accumulator_set_backend(accumulator: &mut Accumulator, backend: Backend) {
        by_kind!(&mut accumulator.0, |typed| Ok(typed.set_backend(backend.get())?))
    }

    fn accumulator_add(
        accumulator: &mut Accumulator,
        mode: Mode,
        channels @ &input_count: &[u16],
        values @ input_count: Values,
        weighting: Weighting,
        weights @ weight_count: &[f32],
    ) {
        by_kind!(&mut accumulator.0, |typed| {
            Ok(typed.add(mode, channels, values.get()?, weighting.of(weights)?)?)
        })
    }

    fn accumulator_combine(
        accumulator: &mut Accumulator,
        initial @ &channel_count: Values,
        out @ channel_count: ValuesMut,
    ) {
        by_kind!(&mut accumulator.0, |typed| {
            let out = out.get()?;
            match initial.unless_in(out)? {
                Some(initial) => Ok(typed.combine(initial, out)?),
                None => Ok(typed.combine_in_place(out)?),
            }
        })
    }

    fn accumulator_combine_gather(
        accumulator: &mut Accumulator,
        initial @ channel_count: Values,
        channels @ &out_count: &[u16],
        out @ out_count: ValuesMut,
    ) {
        by_kind!(&mut accumulator.0, |typed| {
            Ok(typed.combine_gather(initial.get()?, channels, out.get()?)?)
        })
    }

    fn accumulator_clear(accumulator: &mut Accumulator) {
        by_kind!(&mut accumulator.0, |typed| typed.clear());
        Ok(())
    }
);
