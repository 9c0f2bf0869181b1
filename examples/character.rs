//! Plays a character from a pack. Speed drives a blend space with the feet in step, a wave is
//! interrupted with no pop, and root motion moves the figure. Lengths are centimetres.

use blendlane::pack::Pack;
use blendlane::pose::{Animator, Axis, Clip, Layer, Pose, RootStep, Transition, Wrap};
use blendlane::sync::{ClipId, Event, Group, Step, Track, TwoStringEvent};
use blendlane::{BlendSpace, Mode};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
/// A speed, and perhaps a command to start (`true`) or stop the wave.
pub(crate) type Input = (f32, Option<bool>);
const FRAME: f64 = 1.0 / 60.0;

/// Assets and working memory, which any number of characters can share.
pub(crate) struct Rig {
    pack: Pack,
    speeds: BlendSpace,
    wave: (Clip, Track),
    upper_body: Vec<f32>,
    animator: Animator,
    at_switch: Pose,
}

/// All that a rollback must restore.
pub(crate) struct Character {
    pub group: Group,
    pub gaits: [ClipId; 2],
    pub transition: Transition,
    pub wave_time: Option<f64>,
    pub placement: RootStep,
}

impl Rig {
    pub fn load() -> Result<Self> {
        let pack = Pack::from_bytes(include_bytes!("../tests/pack/builtin-1.blendlane"))?;
        let skeleton = pack.skeleton();
        let joint = |name| skeleton.find(name).ok_or("a joint is missing");
        // The pack holds only a walk and a run, so the wave is keyed here.
        let mut wave = Clip::new(skeleton.len(), 0, 4.0)?;
        let mut key: Vec<_> = skeleton.rest().iter().collect();
        for rotation in [[0.0, 0.0, -0.8, 0.6], [0.0, 0.0, -0.96, 0.28]].repeat(3) {
            key[joint("RightArm")?].rotation = rotation;
            wave.push_frame(&key, &[])?;
        }
        let done = Event::new(wave.duration(), &TwoStringEvent::new("done"));
        let wave = (wave, Track::new(done.time(), [done])?);
        let upper_body = skeleton.mask(joint("Chest")?)?;
        let (animator, at_switch) = (Animator::new(skeleton), skeleton.rest().clone());
        let speeds = BlendSpace::new(&[[120.0], [320.0]])?; // the walk's and the run's own
        Ok(Self { pack, speeds, wave, upper_body, animator, at_switch })
    }

    pub fn spawn(&self) -> Result<Character> {
        let (mut group, transition) = (Group::new(), Transition::new(self.at_switch.len()));
        let mut join = |gait: usize| group.join(&self.pack.clips()[gait].track()?, false, 1.0);
        let (gaits, placement) = ([join(0)?, join(1)?], RootStep::none(Axis::Y));
        Ok(Character { group, gaits, transition, wave_time: None, placement })
    }

    /// Plays one frame into `pose`. Returns whether the wave's last event fired.
    pub fn play(&mut self, who: &mut Character, input: Input, pose: &mut Pose) -> Result<bool> {
        let ((speed, command), (wave_clip, wave_track)) = (input, &self.wave);
        let (clips, mut weights) = (self.pack.clips(), [0.0; 2]);
        self.speeds.weights([speed], &mut weights)?;
        (0..2).try_for_each(|gait| who.group.set_weight(who.gaits[gait], weights[gait]))?;
        who.group.step(FRAME)?;
        let steps = [who.group.last_step(who.gaits[0])?, who.group.last_step(who.gaits[1])?];

        let switch = command.or((who.wave_time == Some(wave_track.duration())).then_some(false));
        let wave_time = switch.map_or(who.wave_time, |starts| starts.then_some(0.0));
        let wave = wave_track.step_once(wave_time.unwrap_or(0.0), FRAME)?;
        who.wave_time = wave_time.and(Some(wave.end()));

        let layers = |time: fn(&Step) -> f64| {
            let gait = |i: usize| Layer::new(Mode::Absolute, &clips[i], weights[i]);
            let [walk, run] = [0, 1].map(|i| gait(i).at(time(&steps[i]), Wrap::Loop));
            let action = Layer::new(Mode::Override, wave_clip, wave_time.is_some().into());
            [walk, run, action.at(time(&wave), Wrap::Clamp).with_mask(&self.upper_body)]
        };
        self.animator.local_pose(&layers(|step| step.end()), &mut *pose)?;
        if switch.is_some() {
            self.animator.local_pose(&layers(|step| step.start()), &mut self.at_switch)?;
            who.transition.start_masked(&self.at_switch, &*pose, FRAME, 0.3, &self.upper_body)?;
        }
        who.transition.apply(FRAME, &mut *pose)?;

        let span = |step: Step| (step.start(), step.start() + step.seconds(), Wrap::Loop);
        let gaits = &layers(|step| step.end())[..2];
        let moved = self.animator.root_step(Axis::Y, gaits, &steps.map(span))?;
        who.placement = who.placement.then(moved)?;
        clips[0].root_motion().ok_or("a gait has no root motion")?.place(who.placement, pose)?;
        Ok(wave.crossings().count() > 0)
    }
}

fn main() -> Result<()> {
    let mut rig = Rig::load()?;
    let (mut who, mut pose) = (rig.spawn()?, rig.at_switch.clone());
    let mut matrices = vec![Default::default(); pose.len()];
    let hand = rig.pack.skeleton().find("RightHand").ok_or("a joint is missing")?;
    for frame in 1..=240 {
        // It speeds up from a walk to a run. The first wave is cut short, and the second plays out.
        let speed = 100.0 + frame as f32;
        let command = [30, 42, 105].contains(&frame).then_some(frame != 42);
        if rig.play(&mut who, (speed, command), &mut pose)? {
            println!("frame {frame:3}: the wave is done");
        }
        rig.pack.skeleton().model_matrices(&pose, &mut matrices)?;
        if frame % 12 == 0 {
            let (z, y) = (matrices[0][3][2], matrices[hand][3][1]);
            println!("frame {frame:3}: {speed} cm/s, {z:3.0} cm along, right hand {y:3.0} cm up");
        }
    }
    Ok(())
}
