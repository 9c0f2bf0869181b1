//! A transition's cost beside a two-layer blend, the least that a crossfade would add to a frame.

#[path = "support/race.rs"]
mod race;

use std::hint::black_box;

use blendlane::pack::Pack;
use blendlane::pose::{Layer, Pose, Settings, Transform, Transition, Wrap};
use blendlane::{Backend, Mode};
use race::{Frame, VARIANTS, race};

const FRAME: f64 = 1.0 / 60.0;
/// Long enough that the transition runs through the whole race.
const DURATION: f64 = 1e6;

/// Frames of a built-in clip, with its joints repeated to make up `joints`.
fn frames(pack: &Pack, name: &str, joints: usize) -> Vec<Pose> {
    let (clip, mut pose) = (pack.clip(name).unwrap(), pack.skeleton().rest().clone());
    let frame = |index| {
        clip.sample(index as f64 * FRAME, Wrap::Loop, &mut pose).unwrap();
        Pose::from_transforms(&pose.iter().cycle().take(joints).collect::<Vec<Transform>>())
    };
    (0..VARIANTS).map(frame).collect()
}

fn measure(pack: &Pack, joints: usize, backend: Backend) {
    let [walk, run] = ["walk", "run"].map(|name| frames(pack, name, joints));
    let mut idle = Transition::new(joints);
    idle.set_backend(backend).unwrap();
    idle.apply(FRAME, &mut walk[0].clone()).unwrap();
    idle.apply(FRAME, &mut walk[1].clone()).unwrap();
    let mut running = idle.clone();
    running.start(&run[1], &run[2], FRAME, DURATION).unwrap();
    // Half of the joints switch again, so that they fade for another time than the rest.
    let mask: Vec<f32> = (0..joints).map(|joint| (joint % 2) as f32).collect();
    running.start_masked(&run[1], &run[2], FRAME, DURATION / 2.0, &mask).unwrap();
    let (mut switching, mut shown) = (running.clone(), run[1].clone());
    running.apply(0.0, &mut shown).unwrap();
    for (shown, old) in shown.iter().zip(walk[1].iter()) {
        let dot: f32 = shown.rotation.iter().zip(old.rotation).map(|(a, b)| a * b).sum();
        assert!(dot.abs() > 0.9999 && (shown.translation[1] - old.translation[1]).abs() < 1e-4);
    }
    if !race::is_wanted() {
        return;
    }

    // Each contender writes one pose, as a frame does, and a transition finds its input there.
    let [rest, mut blended, mut passed] = [(); 3].map(|()| run[0].clone());
    let settings = Settings::new().with_backend(backend).unwrap();
    let times = {
        let mut contenders: [Frame; 4] = [
            Box::new(|_| {
                let layers = [(&walk[0], 0.4), (&run[0], 0.6)]
                    .map(|(pose, weight)| Layer::new(Mode::Absolute, pose, weight));
                settings.blend(&rest, black_box(&layers), black_box(&mut blended)).unwrap();
            }),
            Box::new(|_| running.apply(black_box(FRAME), black_box(&mut shown)).unwrap()),
            Box::new(|_| idle.apply(black_box(FRAME), black_box(&mut passed)).unwrap()),
            Box::new(|frame| {
                let [at_switch, nearby] = [frame, frame + 1].map(|index| &run[index % VARIANTS]);
                black_box(&mut switching).start(at_switch, nearby, FRAME, DURATION).unwrap();
            }),
        ];
        race(&mut contenders.each_mut())
    };
    assert!(running.is_running() && !idle.is_running());
    print!("{backend:9}{joints:7}{:10.0}", times[0]);
    times[1..].iter().for_each(|time| print!("{:9.2}", time / times[0]));
    println!();
}

fn main() {
    let pack = Pack::from_bytes(include_bytes!("../tests/pack/builtin-1.blendlane")).unwrap();
    if race::is_wanted() {
        println!("The last three columns are multiples of the blend's time.");
        println!("back end  joints  blend ns  running     idle    start");
    }
    for backend in Backend::available() {
        [21, 67, 256].into_iter().for_each(|joints| measure(&pack, joints, backend));
    }
}
