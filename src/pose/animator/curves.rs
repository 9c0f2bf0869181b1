//! Blending the curves of layers by name.

use alloc::vec::Vec;
use core::any::Any;

use blendlane_kernels::pose::{Layer, Playing};

use crate::error::check_length;
use crate::pose::curves::{CurveTable, Curves};
use crate::pose::{Clip, CompactClip, Settings};
use crate::{Accumulator, Error, Weights};

/// A skeleton's curves as channels.
#[derive(Clone)]
pub(super) struct CurveBlend {
    curves: CurveTable,
    sums: Accumulator<f32>,
    /// Room for one input to each channel, on its way to the sums.
    channels: Vec<u16>,
    values: Vec<f32>,
}

impl CurveBlend {
    pub fn new(curves: &CurveTable) -> Self {
        let count = curves.list.names.len();
        Self {
            curves: curves.clone(),
            sums: Accumulator::new(count).expect("a skeleton has no more curves than that limit"),
            channels: alloc::vec![0; count],
            values: alloc::vec![0.0; count],
        }
    }

    /// The layers must have been checked.
    pub fn blend(
        &mut self,
        settings: Settings,
        layers: &[Layer],
        out: &mut [f32],
    ) -> Result<(), Error> {
        check_length("out", self.values.len(), out.len())?;
        self.sums.set_threshold(settings.threshold())?;
        self.sums.set_backend(settings.backend())?;
        for playing in layers.iter().filter_map(Playing::of) {
            let (clip, Playing { frame, share, .. }): (&dyn Any, _) = (playing.clip, playing);
            if let Some(clip) = clip.downcast_ref::<CompactClip>() {
                self.add(playing, &clip.metadata.curves, clip.curves_between(frame, share))?;
            } else if let Some(clip) = clip.downcast_ref::<Clip>() {
                self.add(playing, &clip.metadata.curves, clip.curves_between(frame, share))?;
            }
        }
        self.sums.combine(&self.curves.list.rest, out)
    }

    fn add(
        &mut self,
        Playing { mode, weight, .. }: Playing,
        curves: &Curves,
        values: impl Iterator<Item = f32>,
    ) -> Result<(), Error> {
        let mut inputs =
            self.curves.matches(curves).zip(values).filter_map(|(at, value)| Some((at?, value)));
        // A clip that repeats a name can have more inputs than there are channels.
        loop {
            let mut count = 0;
            for (places, input) in self.channels.iter_mut().zip(&mut self.values).zip(&mut inputs) {
                (*places.0, *places.1) = input;
                count += 1;
            }
            if count == 0 {
                return Ok(());
            }
            let (channels, values) = (&self.channels[..count], &self.values[..count]);
            self.sums.add(mode, channels, values, Weights::Uniform(weight))?;
        }
    }
}
