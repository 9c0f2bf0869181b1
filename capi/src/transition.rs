//! Hiding the jump when a character switches from one motion to another.

use blendlane::MAX_CHANNELS;
use blendlane::pose::{CurveTransition, MAX_JOINTS, Transition};

use crate::args::{check_length, check_limit, entry};
use crate::library::BlendlaneBackend;
use crate::pose::BlendlanePoseBlock;
use crate::status::BlendlaneStatus;

/// Hides a switch of motion, in a pose and its curves, by inertialization. At the switch it records
/// how what was shown and its velocity differ from the new motion's, and fades that offset out.
/// What is shown is continuous. So is its velocity, but for any part that would overshoot.
#[derive(Debug)]
pub struct BlendlaneTransition(Transition, CurveTransition);

/// A switch to a new motion, at the moment of the last `blendlane_transition_apply`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneSwitch {
    /// How long the offset takes to fade out. Zero is a cut.
    pub duration: f64,
    /// When the nearby values are from: one frame on for a clip that starts now, or one frame back,
    /// and so negative, for a motion that was already playing. With zero, the next frame serves.
    pub nearby_seconds: f64,
    /// The new motion's pose at the switch.
    pub pose: *const BlendlanePoseBlock,
    /// Its pose `nearby_seconds` later, which gives its velocity.
    pub nearby_pose: *const BlendlanePoseBlock,
    /// Null, or each joint's share of the offset. One at 0 keeps any earlier fade as it is.
    pub mask: *const f32,
    /// The number of joints.
    pub joint_count: usize,
    /// The new motion's curves at the switch.
    pub curves: *const f32,
    /// Its curves `nearby_seconds` later.
    pub nearby_curves: *const f32,
    /// Null, or each curve's share of the offset.
    pub curve_mask: *const f32,
    /// The number of curves.
    pub curve_count: usize,
}

/// Makes a transition that has shown nothing yet. Either count may be zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_transition_create(
    joint_count: usize,
    curve_count: usize,
    out: *mut *mut BlendlaneTransition,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |_| {
        check_limit("joints", joint_count, MAX_JOINTS)?;
        check_limit("curves", curve_count, MAX_CHANNELS)?;
        Ok(BlendlaneTransition(Transition::new(joint_count), CurveTransition::new(curve_count)))
    }))
}

/// Frees a transition.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_transition_destroy(transition: *mut BlendlaneTransition) {
    entry!(|args| args.destroy(transition));
}

/// Makes `transition` a copy of `source`, to take a snapshot or to restore one. It allocates only if
/// the source has more joints or curves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_transition_copy_from(
    transition: *mut BlendlaneTransition,
    source: *const BlendlaneTransition,
) -> BlendlaneStatus {
    entry!(|args| {
        let (own, source) = (args.get_mut("transition", transition)?, args.get("source", source)?);
        own.0.clone_from(&source.0);
        own.1.clone_from(&source.1);
        Ok(())
    })
}

/// Chooses the back end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_transition_set_backend(
    transition: *mut BlendlaneTransition,
    backend: BlendlaneBackend,
) -> BlendlaneStatus {
    entry!(|args| Ok(args.get_mut("transition", transition)?.0.set_backend(backend.get()?)?))
}

/// Moves on by `seconds`, and turns the current motion's pose and curves into those to show. Call it
/// on every frame, running or not, since a switch takes the old motion's velocity from the last two.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_transition_apply(
    transition: *mut BlendlaneTransition,
    seconds: f64,
    pose: *mut BlendlanePoseBlock,
    joint_count: usize,
    curves: *mut f32,
    curve_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let pose = args.pose_mut("pose", pose, joint_count)?;
        let curves = args.write("curves", curves, curve_count)?;
        let own = args.get_mut("transition", transition)?;
        // Whatever else the curves would refuse, the pose refuses first, so nothing is half done.
        check_length("curves", own.1.curve_count(), curve_count)?;
        own.0.apply(seconds, pose)?;
        Ok(own.1.apply(seconds, curves)?)
    })
}

/// Switches to a new motion. Before the first `blendlane_transition_apply`, that is a cut.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_transition_start(
    transition: *mut BlendlaneTransition,
    to: *const BlendlaneSwitch,
) -> BlendlaneStatus {
    entry!(|args| {
        let own = args.get_mut("transition", transition)?;
        let to @ &BlendlaneSwitch { duration, nearby_seconds, .. } = args.get("to", to)?;
        check_length("to.pose", own.0.joint_count(), to.joint_count)?;
        check_length("to.curves", own.1.curve_count(), to.curve_count)?;
        let pose = args.pose("to.pose", to.pose, to.joint_count)?;
        let nearby_pose = args.pose("to.nearby_pose", to.nearby_pose, to.joint_count)?;
        let curves = args.read("to.curves", to.curves, to.curve_count)?;
        let nearby_curves = args.read("to.nearby_curves", to.nearby_curves, to.curve_count)?;
        let curve_mask = args.mask("to.curve_mask", to.curve_mask, to.curve_count)?;
        match args.mask("to.mask", to.mask, to.joint_count)? {
            Some(mask) => own.0.start_masked(pose, nearby_pose, nearby_seconds, duration, mask)?,
            None => own.0.start(pose, nearby_pose, nearby_seconds, duration)?,
        }
        Ok(match curve_mask {
            Some(mask) => own.1.start_masked(curves, nearby_curves, nearby_seconds, duration, mask),
            None => own.1.start(curves, nearby_curves, nearby_seconds, duration),
        }?)
    })
}

/// Whether an offset is still fading out. If not, the pose and curves have the motion's own bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_transition_is_running(
    transition: *const BlendlaneTransition,
    out: *mut bool,
) -> BlendlaneStatus {
    entry!(|args| args.query("transition", transition, out, |own| {
        // Masks can give the pose and the curves different ends.
        Ok(own.0.is_running() || own.1.is_running())
    }))
}

/// Drops the offset and forgets what was shown, as after a teleport.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_transition_reset(
    transition: *mut BlendlaneTransition,
) -> BlendlaneStatus {
    entry!(|args| {
        let own = args.get_mut("transition", transition)?;
        own.0.reset();
        own.1.reset();
        Ok(())
    })
}
