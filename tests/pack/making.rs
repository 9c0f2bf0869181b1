//! Making a pack, and getting back what went in.

use blendlane::pack::{Error, Pack};
use blendlane::pose::{
    Axis, Clip, CompactClip, Pose, RootMotion, RootSettings, Skeleton, Skin, Transform, Wrap,
};
use blendlane::sync::Event;
use fastrand::Rng;

fn joints(rng: &mut Rng) -> [Transform; 3] {
    [(); 3].map(|()| {
        let (sine, cosine) = rng.f32().sin_cos();
        let rotation = [0.6 * sine, 0.0, 0.8 * sine, cosine];
        Transform {
            translation: [rng.f32(), 1.0, -rng.f32()],
            rotation,
            scale: [1.0 + rng.f32(); 3],
        }
    })
}

fn skeleton() -> Skeleton {
    let rest = joints(&mut Rng::with_seed(0));
    Skeleton::new(["tête", "stand", "hips"], &[Some(2), None, Some(1)], &rest).unwrap()
}

/// A clip with two curves, and the root motion of a joint that has a parent.
fn moving(frames: usize) -> Clip {
    let (mut clip, mut rng) = (Clip::new(3, 2, 4.0).unwrap(), Rng::with_seed(1));
    for _ in 0..frames {
        let [head, _, hips] = joints(&mut rng);
        clip.push_frame(&[head, Transform::IDENTITY, hips], &[rng.f32(), 0.25]).unwrap();
    }
    let settings = RootSettings::new(2, Axis::Z).with_straightening(3.0);
    RootMotion::extract_with(&mut clip, &skeleton(), &settings).unwrap();
    clip.set_curves([("Smile", 0.5), ("Brow, left", 0.0)]).unwrap();
    clip
}

fn compact(name: &str, mut clip: Clip) -> CompactClip {
    clip.set_name(name);
    CompactClip::new(&clip, &skeleton()).unwrap()
}

/// A small pack that uses every part of the format.
pub fn varied() -> Pack {
    let mut skeleton = skeleton();
    skeleton.add_curve("in no clip", 0.75).unwrap();
    let binds = skeleton.inverse_rest_matrices().unwrap()[..2].into();
    let skin = Skin::new("body", &skeleton, vec![2, 0], binds).unwrap();
    let (mut pack, mut walk, mut still) = (Pack::new(skeleton).unwrap(), moving(5), moving(1));
    pack.push_skin(skin).unwrap();
    still.make_additive(pack.skeleton().rest(), &[0.5, 0.125]).unwrap();
    walk.set_wrap(Wrap::Loop);
    walk.set_source_rate(3.5).unwrap();
    walk.set_mask(&[1.0, 0.0, 0.5]).unwrap();
    walk.set_events([Event::from_hashes(1.0, 1, u64::MAX), Event::from_hashes(0.25, 2, 3)])
        .unwrap();
    still.set_root_motion(None).unwrap();
    pack.push(compact("walk", walk)).unwrap();
    pack.push(compact("", still)).unwrap();
    pack
}

/// Plays every clip across a seam, and gives all that the pack says.
pub fn describe(pack: &Pack) -> String {
    let skeleton = pack.skeleton();
    let rest: Vec<_> = skeleton.rest().iter().collect();
    let mut text = format!("{:?}", (skeleton.names(), skeleton.parents(), rest));
    text +=
        &format!("{:?}", (skeleton.curve_names(), skeleton.curve_rest(), pack.skins(), pack.up()));
    for packed in pack.clips() {
        let (clip, mut pose) = (packed, Pose::new(skeleton.len()));
        let mut curves = vec![0.0; packed.curve_names().len()];
        for time in [0.0, 0.3, 1.0, 2.6] {
            clip.sample(time, packed.wrap(), &mut pose).unwrap();
            clip.sample_curves(time, packed.wrap(), &mut curves).unwrap();
            if let Some(motion) = packed.root_motion() {
                motion.place(motion.step(0.0, time, packed.wrap()).unwrap(), &mut pose).unwrap();
            }
            text += &format!("{:?}", (pose.iter().collect::<Vec<_>>(), &curves));
        }
        assert!(packed.track().is_ok() || !(1.0 / clip.rate()).is_finite());
        assert!(pack.clip(packed.name()).is_some_and(|found| std::ptr::eq(found, packed)));
        let labels = (clip.name(), clip.curve_names(), clip.curve_rest(), clip.events());
        let numbers = (clip.wrap(), clip.source_rate(), clip.max_error(), clip.mask());
        text += &format!("{:?}", (clip, labels, numbers, clip.root_motion(), clip.reference()));
    }
    text
}

#[test]
fn a_loaded_pack_is_the_one_that_was_saved() {
    for pack in [varied(), Pack::new(Skeleton::new([""; 0], &[], &[]).unwrap()).unwrap()] {
        assert_eq!(describe(&Pack::from_bytes(&pack.to_bytes()).unwrap()), describe(&pack));
    }
}

#[test]
fn what_would_not_load_is_refused_and_changes_nothing() {
    let mut pack = varied();
    let mut other = Clip::new(0, 0, 1.0).unwrap();
    other.push_frame(&[], &[]).unwrap();
    other.set_name("other");
    let other = CompactClip::new(&other, &Skeleton::new([""; 0], &[], &[]).unwrap()).unwrap();
    let cases = [(compact("walk", moving(2)), "clip 0 already has that name"), (other, "`clip`")];
    for (clip, cause) in cases {
        let message = pack.push(clip).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(pack.to_bytes() == varied().to_bytes());

    let broken = Transform { scale: [f32::INFINITY; 3], ..Transform::IDENTITY };
    let refusal = Pack::new(Skeleton::new(["a"], &[None], &[broken]).unwrap());
    assert!(matches!(refusal, Err(Error::Argument(_))));
}

#[test]
fn a_clip_refuses_what_does_not_fit_it_and_stays_as_it_was() {
    let mut clip = moving(2);
    let cases = [
        (clip.set_curves([("Smile", 0.0)]), "`curves`"),
        (clip.set_curves([("Smile", f32::NAN); 2]), "`rest`"),
        (clip.set_mask(&[1.0]), "`mask`"),
        (clip.set_mask(&[f32::NAN; 3]), "`mask`"),
        (clip.set_source_rate(0.0), "`rate`"),
        (clip.set_root_motion(moving(3).root_motion().cloned()), "`root_motion`"),
        (clip.set_events([Event::from_hashes(0.3, 0, 0)]), "0.3"),
    ];
    for (refusal, cause) in cases {
        let message = refusal.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let saved = |clip| {
        let mut pack = Pack::new(skeleton()).unwrap();
        pack.push(compact("a", clip)).map(|()| pack.to_bytes()).unwrap()
    };
    assert!(saved(clip.clone()) == saved(moving(2)));

    clip.push_frame(&[Transform::IDENTITY; 3], &[0.0; 2]).unwrap();
    let outgrown = CompactClip::new(&clip, &skeleton()).unwrap_err();
    assert!(outgrown.to_string().contains("`root_motion`"), "{outgrown}");
}

#[test]
fn root_motion_at_another_rate_than_its_clip_is_refused() {
    let mut fast = Clip::new(3, 0, 60.0).unwrap();
    fast.push_frame(&[Transform::IDENTITY; 3], &[]).unwrap();
    let motion = RootMotion::extract(&mut fast, &skeleton(), 2, Axis::Z).unwrap();
    let refusal = moving(1).set_root_motion(Some(motion)).unwrap_err();
    assert_eq!(refusal.to_string(), "`root_motion` has 60 frames a second, but its clip has 4");
}
