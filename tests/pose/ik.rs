//! Two-bone and aim IK, judged by the matrices that the changed pose gives.

use std::array::from_fn;

use blendlane::pose::{Aim, AimIk, Matrix, Pose, Reach, Skeleton, Transform, TwoBoneIk};
use blendlane::{Error, Rotation};
use fastrand::Rng;

use crate::common::allocations::allocations_in;
use crate::common::kinds::Tested;
use crate::support::*;

type Point = [f32; 3];

const X: Point = [1.0, 0.0, 0.0];
const Y: Point = [0.0, 1.0, 0.0];
const Z: Point = [0.0, 0.0, 1.0];
// The toes come first, and an unnamed joint lies within each bone and the neck.
const TOES: usize = 0;
const ROOT: usize = 1;
const HIP: usize = 2;
const KNEE: usize = 4;
const ANKLE: usize = 6;
const SPINE: usize = 7;
const CHEST: usize = 8;
const HEAD: usize = 10;
const PARENTS: [usize; 12] = [ANKLE, ROOT, ROOT, HIP, 3, KNEE, 5, ROOT, SPINE, CHEST, 9, CHEST];

fn along(from: Point, direction: Point, distance: f32) -> Point {
    from_fn(|i| from[i] + direction[i] * distance)
}

fn minus(a: Point, b: Point) -> Point {
    along(a, b, -1.0)
}

fn dot(a: Point, b: Point) -> f32 {
    (0..3).map(|i| a[i] * b[i]).sum()
}

fn length(a: Point) -> f32 {
    dot(a, a).sqrt()
}

fn unit(a: Point) -> Point {
    a.map(|part| part / length(a))
}

/// The direction of the part of `a` that is at right angles to `axis`.
fn across(a: Point, axis: Point) -> Point {
    unit(along(a, unit(axis), -dot(a, unit(axis))))
}

fn direction(rng: &mut Rng) -> Point {
    unit(from_fn(|_| rng.f32() - 0.5))
}

fn about_x(angle: f32) -> [f32; 4] {
    [(angle / 2.0).sin(), 0.0, 0.0, (angle / 2.0).cos()]
}

#[track_caller]
fn assert_at(found: Point, expected: Point, within: f32) {
    assert!(length(minus(found, expected)) <= within, "{found:?} is not {expected:?}");
}

fn largest_difference(a: &[Matrix], b: &[Matrix]) -> f32 {
    let pairs = a.as_flattened().as_flattened().iter().zip(b.as_flattened().as_flattened());
    pairs.map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap()
}

#[derive(Clone)]
struct Figure {
    skeleton: Skeleton,
    leg: TwoBoneIk,
    look: AimIk,
    pose: Pose,
    matrices: Vec<Matrix>,
}

impl Figure {
    /// A figure that faces +Z, with its hip at the origin and a straight leg of length 1.
    fn new(thigh: f32) -> Self {
        let mut rest = [moved([0.0, 0.2, 0.0]); 12];
        rest[TOES] = moved([0.0, -0.05, 0.15]);
        rest[ROOT..=HIP].fill(Transform::IDENTITY);
        rest[3..=KNEE].fill(moved([0.0, -thigh / 2.0, 0.0]));
        rest[5..=ANKLE].fill(moved([0.0, (thigh - 1.0) / 2.0, 0.0]));
        Self::resting(&rest)
    }

    fn resting(rest: &[Transform]) -> Self {
        let parents: [_; 12] = from_fn(|joint| (joint != ROOT).then_some(PARENTS[joint]));
        let skeleton = skeleton(&parents, rest);
        let mut figure = Self {
            leg: TwoBoneIk::new(&skeleton, [HIP, KNEE, ANKLE]).unwrap(),
            look: AimIk::new(&skeleton, &[SPINE, CHEST, HEAD], Z, Y).unwrap(),
            pose: skeleton.rest().clone(),
            matrices: vec![Matrix::default(); 12],
            skeleton,
        };
        figure.place();
        figure
    }

    /// Every joint is turned at random, under a root of this scale.
    fn random(rng: &mut Rng, scale: Point) -> Self {
        let figure = (0..12).fold(Self::new(0.3 + 0.4 * rng.f32()), |figure, joint| {
            figure.with(joint, |joint| joint.rotation = Rotation::value(rng, 0.0))
        });
        figure.with(ROOT, |root| root.scale = scale)
    }

    fn with(mut self, joint: usize, change: impl FnOnce(&mut Transform)) -> Self {
        let mut transform = self.pose.get(joint).unwrap();
        change(&mut transform);
        self.pose.set(joint, transform).unwrap();
        self.place();
        self
    }

    fn place(&mut self) {
        self.skeleton.model_matrices(&self.pose, &mut self.matrices).unwrap();
    }

    fn column(&self, joint: usize, column: usize) -> Point {
        from_fn(|i| self.matrices[joint][column][i])
    }

    fn at(&self, joint: usize) -> Point {
        self.column(joint, 3)
    }

    /// Checks that only the chain's rotations changed, and that the matrices are those of the pose.
    fn solved(&self, chain: [usize; 3], solve: impl FnOnce(&mut Self)) -> Self {
        let mut after = self.clone();
        solve(&mut after);
        let below = self.skeleton.mask(chain[0]).unwrap();
        for (joint, (old, new)) in self.pose.iter().zip(after.pose.iter()).enumerate() {
            let rotation = if chain.contains(&joint) { new.rotation } else { old.rotation };
            assert_eq!(new, Transform { rotation, ..old });
            assert!(below[joint] > 0.0 || self.matrices[joint] == after.matrices[joint]);
        }
        let updated = after.matrices.clone();
        after.place();
        let error = largest_difference(&updated, &after.matrices);
        assert!(error <= 2e-5 * length(self.column(ROOT, 0)), "the matrices are off by {error}");
        after
    }

    fn reaching(&self, reach: Reach) -> Self {
        self.solved([HIP, KNEE, ANKLE], |it| {
            it.leg.apply(reach, &mut it.pose, &mut it.matrices).unwrap();
        })
    }

    fn aiming(&self, aim: Aim) -> Self {
        self.solved([SPINE, CHEST, HEAD], |it| {
            it.look.apply(aim, &mut it.pose, &mut it.matrices).unwrap();
        })
    }
}

const SCALES: [Point; 6] =
    [[1.0; 3], [0.01; 3], [100.0; 3], [-2.0; 3], [-1.0, 1.0, 1.0], [3.0, -3.0, -3.0]];

#[test]
fn a_limb_ends_as_near_its_target_as_it_can_with_its_foot_unturned_and_its_knee_to_the_pole() {
    let rng = &mut Rng::with_seed(1);
    for scale in SCALES.into_iter().cycle().take(600) {
        let (figure, size) = (Figure::random(rng, scale), scale[0].abs());
        let [a, b] = [[HIP, KNEE], [KNEE, ANKLE]]
            .map(|[from, to]| length(minus(figure.at(to), figure.at(from))));
        let (toward, distance) = (direction(rng), (a + b) * (0.06 + 1.2 * rng.f32()));
        let nearest = along([0.0; 3], toward, distance.clamp((a - b).abs(), a + b));
        let (reach, pole) = (Reach::to(along([0.0; 3], toward, distance)), direction(rng));
        let [free, steered] = [reach, reach.with_pole(pole)].map(|reach| figure.reaching(reach));
        for after in [&free, &steered] {
            assert_at(after.at(ANKLE), nearest, 1e-4 * size);
            for axis in 0..3 {
                assert_at(after.column(ANKLE, axis), figure.column(ANKLE, axis), 1e-4 * size);
            }
        }
        if dot(pole, toward).abs() < 0.96 && dot(unit(steered.at(KNEE)), toward).abs() < 0.99 {
            assert_at(across(steered.at(KNEE), toward), across(pole, toward), 1e-3);
        }
    }
}

#[test]
fn a_knee_keeps_its_animated_plane() {
    let splayed = Figure::new(0.5)
        .with(HIP, |hip| hip.rotation = [0.0, 0.6, 0.0, 0.8])
        .with(KNEE, |knee| knee.rotation = about_x(-0.8));
    let ankle = splayed.at(ANKLE);
    let same = splayed.reaching(Reach::to(ankle));
    assert!(largest_difference(&same.matrices, &splayed.matrices) < 1e-5);
    let crouched = splayed.reaching(Reach::to(ankle.map(|part| part / 2.0)));
    assert_at(across(crouched.at(KNEE), ankle), across(splayed.at(KNEE), ankle), 1e-5);
}

#[test]
fn a_straight_or_overstretched_leg_bends_the_natural_way() {
    let knee_of = |figure: &Figure| {
        let half = figure.at(ANKLE).map(|part| part / 2.0);
        across(figure.reaching(Reach::to(half)).at(KNEE), half)
    };
    for (scale, bend) in SCALES.into_iter().flat_map(|scale| [(scale, 0.0), (scale, -0.08)]) {
        let figure = Figure::new(0.5)
            .with(ROOT, |root| root.scale = scale)
            .with(KNEE, |knee| knee.rotation = about_x(bend));
        assert_at(knee_of(&figure), unit(figure.column(ROOT, 2)), 0.05);
    }
    let rest_of = |figure: Figure| Figure::resting(&figure.pose.iter().collect::<Vec<_>>());
    let sideways = rest_of(Figure::new(0.5).with(TOES, |toes| toes.translation = X));
    assert_at(knee_of(&sideways), X, 1e-5);
    let bird = rest_of(Figure::new(0.5).with(KNEE, |knee| knee.rotation = about_x(-0.5)));
    assert_at(
        knee_of(&bird.with(KNEE, |knee| knee.rotation = about_x(0.0))),
        [0.0, 0.0, -1.0],
        1e-5,
    );
    let mut told = Figure::new(0.5);
    told.leg = told.leg.with_bend_toward([-1.0, 5.0, 0.0]).unwrap();
    assert_at(knee_of(&told), [-1.0, 0.0, 0.0], 1e-5);
}

#[test]
fn a_foot_tilts_to_the_ground() {
    let (reach, normal) = (Reach::to([0.1, -0.7, 0.2]), [0.0, 2.0, -1.0]);
    let after = Figure::new(0.5).reaching(reach.with_tilt(Y, normal));
    assert_at(after.column(ANKLE, 1), unit(normal), 1e-5);
    assert_at(after.column(ANKLE, 0), X, 1e-5);
}

#[test]
fn softening_slows_the_knee_and_falls_short_by_a_quarter_of_its_share() {
    let mut figure = Figure::new(0.5);
    figure.leg = figure.leg.with_softening(0.1).unwrap();
    let at = |distance: f32| figure.reaching(Reach::to([0.0, -distance, 0.0]));
    for (distance, span) in [(0.8, 0.8), (0.9, 0.9), (1.0, 0.975), (1.1, 1.0), (1e30, 1.0)] {
        assert_at(at(distance).at(ANKLE), [0.0, -span, 0.0], 1e-5);
    }
    for distance in (900..1150).map(|step| step as f32 / 1000.0) {
        assert_at(at(distance).at(KNEE), at(distance + 0.001).at(KNEE), 0.002);
    }
}

#[test]
fn a_head_points_exactly_at_its_target_with_its_up_axis_steered() {
    let rng = &mut Rng::with_seed(2);
    for scale in SCALES.into_iter().cycle().take(600) {
        let (figure, up) = (Figure::random(rng, scale), direction(rng));
        let target = along([0.0; 3], direction(rng), 3.0 * scale[0].abs());
        let animated = unit(figure.column(HEAD, 1));
        for (aim, up) in [(Aim::at(target), animated), (Aim::at(target).with_up(up), up)] {
            let after = figure.aiming(aim);
            let forward = unit(after.column(HEAD, 2));
            assert_at(forward, unit(minus(target, after.at(HEAD))), 1e-4);
            if dot(up, forward).abs() < 0.96 {
                assert_at(unit(after.column(HEAD, 1)), across(up, forward), 1e-3);
            }
        }
    }
}

#[test]
fn a_chain_of_any_length_aims() {
    let rng = &mut Rng::with_seed(6);
    let joints = [ROOT, HIP, 3, KNEE, 5, ANKLE, TOES];
    for count in 1..=joints.len() {
        let (mut figure, last) = (Figure::random(rng, [-2.0; 3]), joints[count - 1]);
        let target = along([0.0; 3], direction(rng), 5.0);
        let chain = AimIk::new(&figure.skeleton, &joints[..count], X, Z).unwrap();
        chain.apply(Aim::at(target), &mut figure.pose, &mut figure.matrices).unwrap();
        let updated = figure.matrices.clone();
        figure.place();
        assert!(largest_difference(&updated, &figure.matrices) < 1e-4);
        assert_at(unit(figure.column(last, 0)), unit(minus(target, figure.at(last))), 1e-4);
    }
}

#[test]
fn the_chain_shares_a_turn_and_a_weight_scales_it() {
    let figure = Figure::new(0.5);
    let aim = Aim::at(along(figure.at(HEAD), [0.5, 0.0, 0.75_f32.sqrt()], 5.0));
    for weight in [1.0, 0.5] {
        let after = figure.aiming(aim.with_weight(weight));
        for (joint, degrees) in [(SPINE, 10.0), (CHEST, 20.0), (HEAD, 30.0)] {
            let found = after.column(joint, 2)[0].asin().to_degrees();
            assert!((found - weight * degrees).abs() < 0.5, "joint {joint}: {found}");
        }
    }
    let half = figure.reaching(Reach::to([0.0, 0.0, 2.0]).with_weight(0.5));
    assert_at(half.at(ANKLE), unit([0.0, -1.0, 1.0]), 1e-5);
    assert_eq!(figure.aiming(aim.with_weight(-1.0)).pose, figure.pose);
    assert_eq!(figure.reaching(Reach::to(Z).with_weight(0.0)).pose, figure.pose);
}

/// Follows each large change between -1 and 1 down to a step of 2⁻¹⁶, where only a jump is left.
#[track_caller]
fn assert_continuous(what: &str, at: impl Fn(f32) -> Figure) {
    let mut spans: Vec<_> = (-8..8).map(|step| (step as f32 / 8.0, 1.0 / 8.0)).collect();
    while let Some((from, step)) = spans.pop() {
        let change = largest_difference(&at(from).matrices, &at(from + step).matrices);
        if change > 0.3 {
            assert!(step > 2e-5, "{what}: a jump of {change} at {from}");
            spans.extend([(from, step / 2.0), (from + step / 2.0, step / 2.0)]);
        }
    }
}

#[test]
fn a_limb_does_not_flip_as_its_target_goes_through_degenerate_places() {
    let rng = &mut Rng::with_seed(3);
    for (thigh, bend) in [(0.5, 0.0), (0.5, 1.0), (0.4, 0.0), (0.6, 0.5)] {
        let figure = Figure::new(thigh).with(KNEE, |knee| knee.rotation = about_x(bend));
        let (ankle, pole) = (figure.at(ANKLE), [0.0, 0.0, 2.0]);
        let opposite = ankle.map(|part| -0.8 * part);
        for way in [X, Y, Z, direction(rng), direction(rng)] {
            for (weight, has_pole) in [(1.0, false), (1.0, true), (0.5, false), (0.5, true)] {
                for place in [[0.0; 3], ankle, [0.0, 0.0, 0.7], [0.0, 0.0, -0.7], opposite] {
                    // With no pole, the roll there depends on the side that the target comes from.
                    if place == opposite && !has_pole && way != Z {
                        continue;
                    }
                    let what = format!("{thigh} {bend} {place:?} {way:?} {weight} {has_pole}");
                    assert_continuous(&what, |step| {
                        let reach = Reach::to(along(place, way, 0.5 * step)).with_weight(weight);
                        figure.reaching(if has_pole { reach.with_pole(pole) } else { reach })
                    });
                }
            }
        }
    }
}

#[test]
fn a_head_does_not_flip_as_its_target_goes_behind_above_or_through_it() {
    let (rng, figure) = (&mut Rng::with_seed(4), Figure::new(0.5));
    for way in [X, Y, Z, direction(rng), direction(rng), direction(rng)] {
        for (side, distance) in [(Z, -2.0), (Y, 2.0), (Y, -2.0), (Z, 0.0)] {
            for weight in [1.0, 0.9, 0.5] {
                assert_continuous(&format!("{side:?} {distance} {way:?} {weight}"), |step| {
                    let target = along(along(figure.at(HEAD), side, distance), way, step);
                    figure.aiming(Aim::at(target).with_weight(weight))
                });
            }
        }
    }
}

#[test]
fn stretched_and_collapsed_joints_leave_a_finite_pose_with_its_own_matrices() {
    let rng = &mut Rng::with_seed(5);
    for scale in [[1.0, 2.0, 0.5], [1.0, 0.0, 1.0], [0.0; 3]] {
        for joint in 0..12 {
            let figure = Figure::random(rng, [1.0; 3]).with(joint, |joint| joint.scale = scale);
            let target = direction(rng);
            let after =
                figure.reaching(Reach::to(target).with_pole([0.0; 3])).aiming(Aim::at(target));
            assert!(after.pose.as_floats().iter().all(|part| part.is_finite()));
        }
    }
}

#[test]
fn bad_joints_and_directions_are_refused() {
    let Figure { skeleton, leg, .. } = &Figure::new(0.5);
    let limb = |joints| TwoBoneIk::new(skeleton, joints).unwrap_err().to_string();
    assert!(limb([HIP, ANKLE, KNEE]).starts_with("joint 4 is not below joint 6"));
    assert!(limb([HIP, HIP, KNEE]).starts_with("joint 2 is not below joint 2"));
    assert!(limb([ROOT, HIP, KNEE]).contains("upper bone's length"));
    let aim = |joints: &[usize], up| AimIk::new(skeleton, joints, Z, up).unwrap_err();
    assert_eq!(aim(&[12], Y), Error::OutOfRange { argument: "joints", index: 12, count: 12 });
    assert_eq!(aim(&[], Y), Error::Empty { what: "joints" });
    assert!(aim(&[HEAD], Z).to_string().contains("between forward and up"));
    assert!(leg.clone().with_bend_toward(Y).is_err());
    assert!(leg.clone().with_softening(f32::NAN).is_err());
}

#[test]
fn a_refused_frame_changes_nothing_and_no_frame_allocates() {
    let before = Figure::new(0.5);
    let Figure { leg, look, pose, matrices, .. } = &mut before.clone();
    let (reach, aim) = (Reach::to(X), Aim::at(X));
    for bad in [f32::NAN, f32::INFINITY] {
        let point = [0.0, bad, 0.0];
        for (reach, name) in [
            (Reach::to(point), "target"),
            (reach.with_pole(point), "pole"),
            (reach.with_tilt(Y, point), "normal"),
            (reach.with_tilt([0.0; 3], Y), "up"),
            (reach.with_weight(bad), "weight"),
        ] {
            assert!(leg.apply(reach, &mut *pose, matrices).unwrap_err().to_string().contains(name));
        }
        for aim in [Aim::at(point), aim.with_up(point), aim.with_weight(bad)] {
            assert!(matches!(look.apply(aim, &mut *pose, matrices), Err(Error::NotFinite { .. })));
        }
    }
    assert!(leg.apply(reach, &mut Pose::new(3), matrices).is_err());
    assert!(look.apply(aim, &mut *pose, &mut matrices[1..]).is_err());
    assert_eq!((&*pose, &*matrices), (&before.pose, &before.matrices));

    let allocations = allocations_in(|| {
        leg.apply(reach.with_pole(Z), &mut *pose, matrices).unwrap();
        look.apply(aim, &mut *pose, matrices).unwrap();
    });
    assert_eq!(allocations, 0);
}
