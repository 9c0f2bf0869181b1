//! Taking a root's travel out of a clip, and putting a blend of travels back.

use blendlane::pose::{Axis, RootMotion, RootSettings, RootStep, Transform};

use crate::args::{Name, check_flags, entry};
use crate::clip::{BlendlaneClip, BlendlaneWrap};
use crate::pose::{BlendlanePoseBlock, BlendlaneTransform};
use crate::skeleton::{BlendlaneAxis, BlendlaneSkeleton};
use crate::status::{BlendlaneStatus, Outcome};

/// The path of a clip's root, which gives its step between any two times.
#[derive(Debug)]
pub struct BlendlaneRootMotion(pub(crate) RootMotion);

/// A move, measured in the heading that it starts with, and a turn. A step from the
/// origin is a character's placement. Steps that meet in a call must have the same up axis.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneRootStep {
    /// The move. Its part along the up axis is a climb or a descent.
    pub translation: [f64; 3],
    /// The turn about the up axis, anticlockwise seen from above in a right-handed space.
    pub turn: f64,
    /// The up axis.
    pub up: BlendlaneAxis,
}

impl BlendlaneRootStep {
    fn of(step: RootStep) -> Self {
        Self {
            translation: step.translation(),
            turn: step.turn(),
            up: BlendlaneAxis::of(step.up()),
        }
    }

    fn about(self, up: Axis) -> RootStep {
        RootStep::new(up, self.translation, self.turn)
    }

    /// The step, if its own up axis, which a message calls `name`, is `up`.
    fn get(self, name: impl Into<Name>, up: Axis) -> Outcome<RootStep> {
        let name = name.into();
        let own = self.up.get(name)?;
        if own != up {
            return Err(BlendlaneStatus::BAD_VALUE
                .because(format_args!("{name} is {own:?}, but must be {up:?} like the others")));
        }
        Ok(self.about(up))
    }
}

/// Flags to join with `|`. Zero takes what `blendlane_root_motion_extract` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct BlendlaneRootFlags(u32);

impl BlendlaneRootFlags {
    /// Leaves the travel in the pose.
    pub const NO_TRAVEL: Self = Self(1);
    /// Leaves the turn in the pose.
    pub const NO_TURN: Self = Self(2);
    /// Treats the joint as hips, and averages any uneven turn or travel over `calm_seconds`.
    pub const CALM_HEADING: Self = Self(4);
}

/// What to take out of a clip as root motion. All but `joint` and `up` may be left at zero.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneRootSettings {
    /// The joint whose motion is taken.
    pub joint: usize,
    /// The up axis.
    pub up: BlendlaneAxis,
    /// What to take.
    pub flags: BlendlaneRootFlags,
    /// Whether the clip will loop.
    pub wrap: BlendlaneWrap,
    /// How long a calm heading is averaged over. One stride, about a second, suits a person.
    pub calm_seconds: f64,
    /// If the whole clip turns by less than this, none of that turn is taken, so loops go straight.
    /// Zero is the default: 5 degrees for hips, and a tenth of a degree for a root bone.
    pub straighten_below: f64,
}

impl BlendlaneRootSettings {
    fn get(&self) -> Outcome<RootSettings> {
        let calm = BlendlaneRootFlags::CALM_HEADING;
        check_flags("settings.flags", self.flags.0, calm.0, "BlendlaneRootFlags")?;
        let has = |flag: BlendlaneRootFlags| self.flags.0 & flag.0 != 0;
        let settings = RootSettings::new(self.joint, self.up.get("settings.up")?)
            .with_travel(!has(BlendlaneRootFlags::NO_TRAVEL))
            .with_turn(!has(BlendlaneRootFlags::NO_TURN))
            .with_wrap(self.wrap.get("settings.wrap")?);
        let settings = match self.straighten_below {
            0.0 => settings,
            radians => settings.with_straightening(radians),
        };
        Ok(if has(calm) { settings.with_calm_heading(self.calm_seconds) } else { settings })
    }
}

/// Takes the travel and turn of `joint` out of `clip`, which then plays in place. A root bone is
/// taken exactly. Of hips, only the steady part is taken, and their sway stays in the pose. A clip
/// that starts away from the origin is moved there and turned to face forward. It allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_root_motion_extract(
    clip: *mut BlendlaneClip,
    skeleton: *const BlendlaneSkeleton,
    joint: usize,
    up: BlendlaneAxis,
    out: *mut *mut BlendlaneRootMotion,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |args| {
        let clip = &mut args.get_mut("clip", clip)?.0;
        let (skeleton, up) = (&args.get("skeleton", skeleton)?.0, up.get("up")?);
        Ok(BlendlaneRootMotion(RootMotion::extract(clip, skeleton, joint, up)?))
    }))
}

/// As `blendlane_root_motion_extract`, but takes only what `settings` say. It allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_root_motion_extract_with(
    clip: *mut BlendlaneClip,
    skeleton: *const BlendlaneSkeleton,
    settings: *const BlendlaneRootSettings,
    out: *mut *mut BlendlaneRootMotion,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |args| {
        let clip = &mut args.get_mut("clip", clip)?.0;
        let skeleton = &args.get("skeleton", skeleton)?.0;
        let settings = args.get("settings", settings)?.get()?;
        Ok(BlendlaneRootMotion(RootMotion::extract_with(clip, skeleton, &settings)?))
    }))
}

/// Frees root motion that was extracted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_root_motion_destroy(motion: *mut BlendlaneRootMotion) {
    entry!(|args| args.destroy(motion));
}

/// The placement of the clip's first frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_root_motion_start(
    motion: *const BlendlaneRootMotion,
    out: *mut BlendlaneRootStep,
) -> BlendlaneStatus {
    entry!(|args| args
        .query("motion", motion, out, |motion| { Ok(BlendlaneRootStep::of(motion.0.start())) }))
}

/// The turn that straightening took out of each loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_root_motion_removed_turn(
    motion: *const BlendlaneRootMotion,
    out: *mut f64,
) -> BlendlaneStatus {
    entry!(|args| args.query("motion", motion, out, |motion| Ok(motion.0.removed_turn())))
}

/// The step between two times, in the heading at `from`. `to` may be earlier than `from`, and any
/// number of loops away.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_root_motion_step(
    motion: *const BlendlaneRootMotion,
    from: f64,
    to: f64,
    wrap: BlendlaneWrap,
    out: *mut BlendlaneRootStep,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out, |args| {
        Ok(BlendlaneRootStep::of(args.get("motion", motion)?.0.step(
            from,
            to,
            wrap.get("wrap")?,
        )?))
    }))
}

/// Moves the root of a pose that plays in place to `placement`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_root_motion_place(
    motion: *const BlendlaneRootMotion,
    placement: BlendlaneRootStep,
    pose: *mut BlendlanePoseBlock,
    joint_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let pose = args.pose_mut("pose", pose, joint_count)?;
        let motion = &args.get("motion", motion)?.0;
        Ok(motion.place(placement.get("placement.up", motion.start().up())?, pose)?)
    })
}

/// The weighted mean of steps about `up`. As in a pose, a weight that is not positive is ignored,
/// and standing still makes up a total below 1. A weight of positive infinity is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_root_step_blend(
    up: BlendlaneAxis,
    steps: *const BlendlaneRootStep,
    weights: *const f32,
    step_count: usize,
    out: *mut BlendlaneRootStep,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out, |args| {
        let up = up.get("up")?;
        let steps = args.read("steps", steps, step_count)?;
        let weights = args.read("weights", weights, step_count)?.iter().copied();
        for (index, step) in steps.iter().enumerate() {
            step.get(Name::Element("steps", index, ".up"), up)?;
        }
        let steps = steps.iter().map(|step| step.about(up));
        Ok(BlendlaneRootStep::of(RootStep::blend(up, steps.zip(weights))?))
    }))
}

/// `first`, and then `next` from where it ends: how a placement advances by a frame's step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_root_step_then(
    first: BlendlaneRootStep,
    next: BlendlaneRootStep,
    out: *mut BlendlaneRootStep,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out, |_| {
        let up = first.up.get("first.up")?;
        Ok(BlendlaneRootStep::of(first.about(up).then(next.get("next.up", up)?)?))
    }))
}

/// The step of a clip that a mirror reflects `across` the same axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_root_step_mirrored(
    step: BlendlaneRootStep,
    across: BlendlaneAxis,
    out: *mut BlendlaneRootStep,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out, |_| {
        let step = step.about(step.up.get("step.up")?);
        Ok(BlendlaneRootStep::of(step.mirrored(across.get("across")?)))
    }))
}

/// The step as a transform, such as a character's place in the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_root_step_to_transform(
    step: BlendlaneRootStep,
    out: *mut BlendlaneTransform,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out.cast::<Transform>(), |_| {
        Ok(step.about(step.up.get("step.up")?).to_transform())
    }))
}
