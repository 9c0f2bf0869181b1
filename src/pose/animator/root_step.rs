//! Blending the root steps of layers.

use core::any::Any;

use blendlane_kernels::pose::{self as kernels, Layer, Playing};

use super::Animator;
use crate::Error;
use crate::error::check_length;
use crate::pose::root_motion::StepBlend;
use crate::pose::{Axis, Clip, CompactClip, RootMotion, RootStep, Wrap};

impl Animator {
    /// How far the layers move the figure, by the same modes, weights, threshold and masks as its
    /// pose. `spans` has the `from`, `to` and `wrap` of [`RootMotion::step`] for each layer.
    ///
    /// A layer counts with its weight at the root joint, so a clip for the arms moves nobody. A
    /// ready pose, or a clip with no root motion, stands still. The layers' own times are not used.
    ///
    /// # Errors
    /// Another number of spans than of layers, a time or weight that is not finite, or root motion
    /// with another up axis.
    pub fn root_step(
        &self,
        up: Axis,
        layers: &[Layer<'_>],
        spans: &[(f64, f64, Wrap)],
    ) -> Result<RootStep, Error> {
        check_length("spans", layers.len(), spans.len())?;
        kernels::check_layers(layers, self.joint_count(), None)?;
        let Some(any) = layers.iter().find_map(motion_of) else { return Ok(RootStep::none(up)) };
        let mut blend = StepBlend::new("layers", up);
        for (layer, &(from, to, wrap)) in layers.iter().zip(spans) {
            let motion = motion_of(layer);
            if let Some((mode, weight)) = kernels::weight_at(layer, motion.unwrap_or(any).joint()) {
                let step = motion.map_or(Ok(RootStep::none(up)), |own| own.step(from, to, wrap))?;
                blend.add(mode, step, weight)?;
            }
        }
        Ok(blend.finish(self.threshold()))
    }
}

/// The root motion of a layer that has weight.
fn motion_of<'a>(layer: &Layer<'a>) -> Option<&'a RootMotion> {
    let clip: &dyn Any = Playing::of(layer)?.clip;
    match clip.downcast_ref::<CompactClip>() {
        Some(clip) => clip.root_motion(),
        None => clip.downcast_ref::<Clip>()?.root_motion(),
    }
}
