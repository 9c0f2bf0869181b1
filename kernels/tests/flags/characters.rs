use blendlane::ease::Ease;
use blendlane::pack::Pack;
use blendlane::player::{Playback, Rig, Stage};
use blendlane::pose::{Aim, AimIk, Axis, Matrix, Pose, Reach, RootStep, Skeleton, TwoBoneIk, Wrap};
use blendlane::sync::{Event, Group, Track};
use blendlane::{BlendSpace, Mode};

use crate::{Watch, raises_nothing};

fn pack() -> Pack {
    Pack::from_bytes(include_bytes!("../../../tests/pack/builtin-1.blendlane")).unwrap()
}

#[test]
fn players() {
    raises_nothing(4, |watch| {
        let mut rig = Rig::new(pack());
        let slots = [rig.body(), rig.add_slot(Mode::Override, "Chest").unwrap()];
        let (walk, gaits) = (rig.clip("walk").unwrap(), rig.add_gaits(&["walk", "run"]).unwrap());
        let motions = [gaits, gaits, walk.with_speed(0.0), walk.with_playback(Playback::Once)];
        let joints = rig.skeleton().len();
        let (mut stage, mut matrices) = (Stage::new(rig), vec![Matrix::default(); joints]);
        stage.set_backend(watch.backend).unwrap();
        let mut player = stage.spawn();
        for _ in 0..200 {
            let (slot, motion, fade) =
                (watch.pick(slots), watch.pick(motions), watch.pick([0.0, 0.2]));
            let (speed, seconds) = (watch.pick([0.0, 200.0]), watch.pick([0.0, 0.02, 0.3]));
            let (velocity, weight) =
                ([(); 3].map(|()| speed * watch.float()), watch.weight().abs());
            match watch.rng.u8(..12) {
                0..3 => watch.call(|| player.play(slot, motion, fade)),
                3..6 => watch.call(|| player.steer(slot, velocity, fade)),
                6 => watch.call(|| player.set_weight(slot, weight, fade)),
                7 => watch.call(|| player.stop(slot, fade)),
                _ => {}
            }
            watch.call(|| stage.step(&mut player, seconds).map(|step| step.root()));
            watch.call(|| stage.model_matrices(&[&player], &mut matrices, joints));
        }
    });
}

/// Straight and folded limbs, and targets at a joint or out of reach, all turn up.
#[test]
fn ik() {
    raises_nothing(500, |watch| {
        let mut rest = watch.many(4, Watch::transform);
        rest.iter_mut().for_each(|joint| joint.translation = [0.0, 1.0, 0.0]);
        let parents = [None, Some(0), Some(1), Some(2)];
        let skeleton = Skeleton::new(["a", "b", "c", "d"], &parents, &rest).unwrap();
        let limb = TwoBoneIk::new(&skeleton, [0, 1, 2]).unwrap();
        let limb = limb.with_softening(watch.pick([0.0, 0.1])).unwrap();
        let look = AimIk::new(&skeleton, &[1, 3], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0]).unwrap();
        let (mut pose, mut matrices) = (Pose::from_transforms(&rest), [Matrix::default(); 4]);
        skeleton.model_matrices(&pose, &mut matrices).unwrap();
        let [target, pole] = [(); 2].map(|()| {
            let ([x, y, z, _], any) = (watch.pick(matrices)[3], [(); 3].map(|()| watch.float()));
            watch.pick([[x, y, z], any])
        });
        let (up, weight) = ([0.0, 1.0, 0.0], watch.weight());
        let reach = Reach::to(target).with_weight(weight);
        let reach = watch.pick([reach, reach.with_pole(pole).with_tilt(up, up)]);
        let aim = Aim::at(target).with_weight(weight);
        let aim = watch.pick([aim, aim.with_up(up)]);
        watch.call(|| look.apply(aim, &mut pose.clone(), &mut matrices.clone()));
        watch.call(|| limb.apply(reach, &mut pose, &mut matrices));
    });
}

#[test]
fn clocks_weights_and_root_steps() {
    let (pack, samples) = (pack(), [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [0.0, 2.0], [-1.0, 0.0]]);
    let spaces =
        [BlendSpace::new(&samples), BlendSpace::polar(&samples), BlendSpace::polar(&samples[1..])];
    let travel = pack.clips().iter().find_map(|clip| clip.root_motion()).unwrap();
    raises_nothing(100, |watch| {
        let [x, y] = [(); 2].map(|()| watch.float());
        let (weight, seconds) = (watch.weight().abs(), f64::from(y));
        for space in spaces.iter().flatten() {
            watch.call(|| space.weights([x, y], &mut [0.0; 5][..space.sample_count()]));
        }
        for ease in Ease::ALL {
            watch.call(|| Ok(ease.at(x)));
        }
        let mut group = Group::new();
        for events in 0..3 {
            let events = (0..events).map(|at| Event::from_hashes(0.4 * f64::from(at), 0, 0));
            group.join(&Track::new(1.0, events).unwrap(), false, weight).unwrap();
            watch.call(|| group.step(seconds));
        }
        let step = watch.call(|| travel.step(x.into(), seconds, Wrap::Loop));
        let step = watch.call(|| RootStep::blend(Axis::Y, [(step, weight)])?.then(step));
        watch.call(|| travel.place(step, &mut pack.skeleton().rest().clone()));
    });
}
