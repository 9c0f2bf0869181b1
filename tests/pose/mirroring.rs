//! Mirroring, judged in model space.

use std::array::from_fn;

use blendlane::pose::{Axis, Mirror, Skeleton, Transform};
use fastrand::Rng;
use proptest::prelude::any;
use proptest::sample;

use crate::common::check;
use crate::common::quat::{self, Quat, Z, about, conjugate, narrow, product};
use crate::support::*;

pub fn mirrored(
    skeleton: &Skeleton,
    pairs: &[(usize, usize)],
    across: Axis,
    pose: &[Transform],
) -> Vec<Transform> {
    let (mirror, floats) =
        (Mirror::new(skeleton, pairs, across).unwrap(), Floats::new(pose, f32::NAN));
    written(pose.len(), |out| mirror.apply(floats.view(), out).unwrap())
}

fn reflected(point: [f64; 3], across: Axis) -> [f64; 3] {
    from_fn(|i| if i == across.index() { -point[i] } else { point[i] })
}

/// A spine with pairs of limbs. Its joints stand symmetrically, but each has a roll of its own.
struct Rig {
    parents: Vec<Option<usize>>,
    partners: Vec<usize>,
    rest: Vec<Transform>,
}

impl Rig {
    fn new(rng: &mut Rng, additions: usize, across: Axis) -> Self {
        let (mut parents, mut partners, mut places) = (vec![None], vec![0], vec![[0.0; 3]]);
        for _ in 0..additions {
            let (joint, parent) = (parents.len(), rng.usize(..parents.len()));
            let mut place = from_fn(|_| rng.f64() * 2.0 - 1.0);
            if partners[parent] == parent && rng.bool() {
                place[across.index()] = 0.0;
                parents.push(Some(parent));
                partners.push(joint);
                places.push(place);
            } else {
                parents.extend([Some(parent), Some(partners[parent])]);
                partners.extend([joint + 1, joint]);
                places.extend([place, reflected(place, across)]);
            }
        }
        let rolls: Vec<Quat> = places.iter().map(|_| quat::widen(quat::random(rng))).collect();
        let local = |joint: usize| {
            let (origin, above) = parents[joint]
                .map_or(([0.0; 3], quat::IDENTITY), |p| (places[p], conjugate(rolls[p])));
            Transform {
                translation: narrow(quat::rotate(above, from_fn(|i| places[joint][i] - origin[i]))),
                rotation: narrow(product(above, rolls[joint])),
                scale: [1.0; 3],
            }
        };
        Self { rest: (0..parents.len()).map(local).collect(), parents, partners }
    }

    fn pairs(&self) -> Vec<(usize, usize)> {
        self.partners.iter().copied().enumerate().filter(|(a, b)| a < b).collect()
    }

    /// Where a point that stood at `offset` from a joint at rest is carried by `pose`.
    fn carried(&self, pose: &[Transform], joint: usize, offset: [f64; 3]) -> [f64; 3] {
        let own = quat::rotate(conjugate(model_rotation(&self.parents, &self.rest, joint)), offset);
        model_point(&self.parents, pose, joint, own)
    }
}

const AXES: &[Axis] = &[Axis::X, Axis::Y, Axis::Z];

#[test]
fn each_joint_does_what_its_partner_did_reflected_whatever_its_roll() {
    check(48, (0..30usize, sample::select(AXES), any::<u64>()), |(additions, across, seed)| {
        let rng = &mut Rng::with_seed(seed);
        let rig = Rig::new(rng, additions, across);
        let mut pose = random_joints(rng, rig.rest.len(), 0.0);
        pose.iter_mut().for_each(|joint| joint.scale = [joint.scale[0]; 3]);
        let result = mirrored(&skeleton(&rig.parents, &rig.rest), &rig.pairs(), across, &pose);
        for (joint, &partner) in rig.partners.iter().enumerate() {
            for offset in [[0.0; 3], quat::X, quat::Y, quat::Z] {
                let expected = reflected(rig.carried(&pose, partner, offset), across);
                assert_near(rig.carried(&result, joint, reflected(offset, across)), expected, 2e-5);
            }
        }
    });
}

#[test]
fn on_any_rig_rest_stays_at_rest_and_mirroring_twice_gives_the_pose_back() {
    check(48, (0..50usize, sample::select(AXES), any::<u64>()), |(joints, across, seed)| {
        let rng = &mut Rng::with_seed(seed);
        let [rest, pose] = [(); 2].map(|()| random_joints(rng, joints, 0.0));
        let skeleton = skeleton(&random_parents(rng, joints), &rest);
        let pairs: Vec<_> = (0..joints / 3).map(|joint| (joints - 1 - joint, joint)).collect();
        let mirror = |pose: &[Transform]| mirrored(&skeleton, &pairs, across, pose);
        assert_near_joints(&mirror(&rest), &rest, 1e-5);
        assert_near_joints(&mirror(&mirror(&pose)), &pose, 1e-5);
    });
}

#[test]
fn a_stretch_follows_the_bone_and_not_the_name_of_its_axis() {
    // The left bone lies along its own X, and the right one along its own Y.
    let rest =
        [moved([1.0, 0.0, 0.0]), Transform { rotation: about(Z, 90.0), ..moved([-1.0, 0.0, 0.0]) }];
    let pose = [Transform { scale: [2.0, 1.0, 1.0], ..rest[0] }, rest[1]];
    let expected = [rest[0], Transform { scale: [1.0, 2.0, 1.0], ..rest[1] }];
    assert_near_joints(
        &mirrored(&skeleton(&[None; 2], &rest), &[(0, 1)], Axis::X, &pose),
        &expected,
        1e-6,
    );
}

#[test]
fn a_joint_that_is_hidden_at_rest_can_be_mirrored() {
    let skeleton = skeleton(&[None; 2], &[sized(0.0); 2]);
    let result = mirrored(&skeleton, &[(0, 1), (1, 0)], Axis::X, &[sized(2.0), sized(0.0)]);
    assert_eq!(result, [sized(0.0), sized(2.0)]);
}

#[test]
fn a_limb_may_be_its_partner_under_another_scale() {
    let rng = &mut Rng::with_seed(2);
    let parents = [None, Some(0), Some(1), None, Some(3), Some(4)];
    let pairs = [(0, 3), (1, 4), (2, 5)];
    for signs in 0..8 {
        let scale: [f32; 3] = from_fn(|i| if signs >> i & 1 == 1 { -2.0 } else { 2.0 });
        let (left, right) = (moved([1.0, 0.0, 0.0]), moved([-1.0 / scale[0], 0.0, 0.0]));
        let rest = [left, left, left, Transform { scale, ..moved([-1.0, 0.0, 0.0]) }, right, right];
        let mut pose = random_joints(rng, 6, 0.0);
        pose.iter_mut().zip(rest).for_each(|(joint, rest)| joint.scale = rest.scale);
        let result = mirrored(&skeleton(&parents, &rest), &pairs, Axis::X, &pose);
        for joint in 0..6 {
            let expected =
                reflected(model_point(&parents, &pose, (joint + 3) % 6, [0.0; 3]), Axis::X);
            assert_near(model_point(&parents, &result, joint, [0.0; 3]), expected, 2e-5);
        }
    }
}
