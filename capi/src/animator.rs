//! Layers to matrices, curves and root motion, for a host with its own animation graph.

use std::mem;

use blendlane::pose::{self, Axis, Matrix, Settings, Wrap};

use crate::args::{Label, List};
use crate::list_buffer::{FEW, ListBuffer, fill};
use crate::pose::Layer;
use crate::root_step::RootStep;
use crate::skeleton::Skeleton;

pub struct Animator {
    own: pose::Animator,
    layers: ListBuffer,
    /// For a call's second list: its characters, or its layers' spans of time.
    other: ListBuffer,
}

#[repr(C)]
pub struct Character {
    pub layers: *const Layer,
    pub layer_count: usize,
}

exports!(
    fn animator_create(skeleton: &Skeleton, settings: Settings) -> Box<Animator> {
        let mut own = pose::Animator::new(&skeleton.own);
        own.set_sign_rule(settings.sign_rule());
        own.set_threshold(settings.threshold())?;
        own.set_backend(settings.backend())?;
        let [mut layers, mut other] = <[ListBuffer; 2]>::default();
        layers.take::<pose::Layer>(FEW)?;
        other.take::<(f64, f64, Wrap)>(FEW)?;
        Ok(Animator { own, layers, other }.into())
    }

    fn animator_matrices(
        animator: &mut Animator,
        characters @ character_count: List<Character>,
        inverse_binds @ joint_count: &[Matrix],
        matrices @ matrix_count: &mut [Matrix],
    ) {
        let List { args, items, .. } = characters;
        let total = items.iter().map(|one| one.layer_count).fold(0, usize::saturating_add);
        let mut unused = animator.layers.take(total)?;
        let characters = fill(animator.other.take(character_count)?, items, |index, one| {
            let places;
            (places, unused) = mem::take(&mut unused).split_at_mut(one.layer_count);
            let layers =
                args.list("layers", one.layers, one.layer_count).and_then(|all| all.read(places));
            layers.map_err(|failure| failure.within(Label::Element("characters", index, "")))
        })?;
        match inverse_binds {
            [] => Ok(animator.own.crowd_matrices(characters, matrices)?),
            _ => Ok(animator.own.crowd_skinning_matrices(characters, inverse_binds, matrices)?),
        }
    }

    fn animator_curves(
        animator: &mut Animator,
        layers @ layer_count: List<Layer>,
        out @ curve_count: &mut [f32],
    ) {
        Ok(animator.own.curves(layers.read(animator.layers.take(layer_count)?)?, out)?)
    }

    fn animator_root_step(
        animator: &mut Animator,
        up: Axis,
        layers @ &layer_count: List<Layer>,
        played @ layer_count: &[f64],
    ) -> RootStep {
        let checked = layers.read(animator.layers.take(layer_count)?)?;
        let spans = fill(animator.other.take(layer_count)?, layers.items, |index, layer| {
            Ok((layer.time - played[index], layer.time, layer.wrap.get("wrap")?))
        })?;
        Ok(animator.own.root_step(up, checked, spans)?.into())
    }
);
