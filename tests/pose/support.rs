//! Random poses and rigs, and ways to run an operation on every back end.

use std::array::from_fn;

use blendlane::pose::{Clip, Layer, Pose, PoseMut, PoseRef, Settings, Skeleton, Transform};
use blendlane::{Backend, Mode, Rotation};
use fastrand::Rng;

use crate::common::Shifted;
use crate::common::kinds::{Tested, assert_same_bits};
use crate::common::quat::{self, Quat};

pub fn moved(translation: [f32; 3]) -> Transform {
    Transform { translation, ..Transform::IDENTITY }
}

pub fn turned(rotation: [f32; 4]) -> Transform {
    Transform { rotation, ..Transform::IDENTITY }
}

pub fn sized(size: f32) -> Transform {
    Transform { scale: [size; 3], ..Transform::IDENTITY }
}

/// Each part is awkward with the chance `awkward`.
pub fn random_joints(rng: &mut Rng, count: usize, awkward: f32) -> Vec<Transform> {
    let part = |rng: &mut Rng, low: f32, high: f32| {
        if rng.f32() < awkward { f32::value(rng, 1.0) } else { low + rng.f32() * (high - low) }
    };
    let joint = |_| Transform {
        translation: from_fn(|_| part(rng, -2.0, 2.0)),
        rotation: Rotation::value(rng, awkward),
        scale: from_fn(|_| part(rng, 0.75, 1.3)),
    };
    (0..count).map(joint).collect()
}

/// A forest whose joints come in any order.
pub fn random_parents(rng: &mut Rng, count: usize) -> Vec<Option<usize>> {
    let mut order: Vec<usize> = (0..count).collect();
    rng.shuffle(&mut order);
    let mut parents = vec![None; count];
    for place in 1..count {
        parents[order[place]] = (rng.u8(..16) > 0).then(|| order[rng.usize(place / 2..place)]);
    }
    parents
}

pub fn skeleton(parents: &[Option<usize>], rest: &[Transform]) -> Skeleton {
    Skeleton::new((0..parents.len()).map(|joint| format!("joint {joint}")), parents, rest).unwrap()
}

pub fn clip(rate: f64, frames: &[impl AsRef<[Transform]>]) -> Clip {
    let mut clip = Clip::new(frames[0].as_ref().len(), 0, rate).unwrap();
    frames.iter().for_each(|frame| clip.push_frame(frame.as_ref(), &[]).unwrap());
    clip
}

/// A joint and those above it, nearest first.
pub fn lineage(parents: &[Option<usize>], joint: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(joint), |&joint| parents[joint])
}

/// Where a point in a joint's own space lies in model space.
pub fn model_point(
    parents: &[Option<usize>],
    pose: &[Transform],
    joint: usize,
    point: [f64; 3],
) -> [f64; 3] {
    lineage(parents, joint).map(|joint| pose[joint]).fold(point, |point, local| {
        let scaled = from_fn(|i| point[i] * f64::from(local.scale[i]));
        let turned = quat::rotate(quat::widen(local.rotation), scaled);
        from_fn(|i| turned[i] + f64::from(local.translation[i]))
    })
}

pub fn model_rotation(parents: &[Option<usize>], pose: &[Transform], joint: usize) -> Quat {
    let locals = lineage(parents, joint).map(|joint| quat::widen(pose[joint].rotation));
    locals.fold(quat::IDENTITY, |below, local| quat::product(local, below))
}

#[track_caller]
pub fn assert_near<T: Copy + Into<f64>>(actual: [T; 3], expected: [f64; 3], tolerance: f64) {
    let actual = actual.map(Into::into);
    let near = |i: usize| (actual[i] - expected[i]).abs() <= tolerance * expected[i].abs().max(1.0);
    assert!((0..3).all(near), "{actual:?} is not {expected:?}");
}

#[track_caller]
pub fn assert_near_joints(actual: &[Transform], expected: &[Transform], tolerance: f64) {
    assert_eq!(actual.len(), expected.len());
    for (actual, expected) in actual.iter().zip(expected) {
        assert_near(actual.translation, quat::widen(expected.translation), tolerance);
        quat::assert_same_rotation(actual.rotation, expected.rotation, tolerance);
        assert_near(actual.scale, quat::widen(expected.scale), tolerance);
    }
}

#[track_caller]
pub fn assert_same_floats<T: bytemuck::Pod>(actual: &[T], expected: &[T], what: &str) {
    assert_same_bits::<f32>(bytemuck::cast_slice(actual), bytemuck::cast_slice(expected), what);
}

/// A pose in a caller's own floats: misaligned, with rubbish as padding.
pub struct Floats {
    floats: Shifted<f32>,
    joints: usize,
}

impl Floats {
    pub fn new(joints: &[Transform], padding: f32) -> Self {
        let mut floats = vec![padding; joints.len().div_ceil(16) * 160];
        for (joint, transform) in joints.iter().enumerate() {
            for (plane, value) in bytemuck::cast::<_, [f32; 10]>(*transform).into_iter().enumerate()
            {
                floats[joint / 16 * 160 + plane * 16 + joint % 16] = value;
            }
        }
        Self { floats: Shifted::new(&floats, 1 + joints.len() % 7), joints: joints.len() }
    }

    pub fn view(&self) -> PoseRef<'_> {
        PoseRef::from_floats(&self.floats, self.joints).unwrap()
    }
}

/// What `write` makes of a pose that holds `before`. Every back end must give the same bits, and
/// leave the padding alone.
#[track_caller]
pub fn on_every_backend(
    before: &[Transform],
    mut write: impl FnMut(Backend, PoseMut<'_>),
) -> Vec<Transform> {
    const PADDING: f32 = -77.0;
    let mut first = None;
    for backend in Backend::available() {
        let mut out = Floats::new(before, PADDING);
        write(backend, PoseMut::from_floats(&mut out.floats, out.joints).unwrap());
        let joints = first.get_or_insert_with(|| out.view().iter().collect::<Vec<_>>());
        assert_same_floats(&out.floats, &Floats::new(joints, PADDING).floats, backend.name());
    }
    first.unwrap()
}

/// What a call with no back end of its own writes. It too must leave the padding alone.
#[track_caller]
pub fn written(joints: usize, mut write: impl FnMut(PoseMut<'_>)) -> Vec<Transform> {
    on_every_backend(&unwritten(joints), |_, out| write(out))
}

/// Something for an output to hold beforehand, so that a joint that is not written shows.
pub fn unwritten(count: usize) -> Vec<Transform> {
    vec![bytemuck::cast([1234.5f32; 10]); count]
}

#[derive(Clone, Debug)]
pub struct OwnedLayer {
    pub mode: Mode,
    pub joints: Vec<Transform>,
    pub weight: f32,
    pub mask: Option<Vec<f32>>,
}

pub fn layer(mode: Mode, joints: &[Transform], weight: f32) -> OwnedLayer {
    OwnedLayer { mode, joints: joints.to_vec(), weight, mask: None }
}

impl OwnedLayer {
    pub fn masked(self, mask: &[f32]) -> Self {
        Self { mask: Some(mask.to_vec()), ..self }
    }

    fn over<'a>(&'a self, pose: PoseRef<'a>) -> Layer<'a> {
        let layer = Layer::new(self.mode, pose, self.weight);
        self.mask.as_ref().map_or(layer, |mask| layer.with_mask(mask))
    }
}

/// The blend, which is the same on every back end, in place or not, and from any storage.
#[track_caller]
pub fn blend_with(settings: Settings, rest: &[Transform], layers: &[OwnedLayer]) -> Vec<Transform> {
    let poses: Vec<_> = layers.iter().map(|layer| Pose::from_transforms(&layer.joints)).collect();
    let owned: Vec<_> = layers.iter().zip(&poses).map(|(l, pose)| l.over(pose.into())).collect();
    let floats: Vec<_> = layers.iter().map(|layer| Floats::new(&layer.joints, f32::NAN)).collect();
    let borrowed: Vec<_> = layers.iter().zip(&floats).map(|(l, f)| l.over(f.view())).collect();

    let rest_floats = Floats::new(rest, f32::INFINITY);
    let separate = on_every_backend(&unwritten(rest.len()), |backend, out| {
        settings.with_backend(backend).unwrap().blend(rest_floats.view(), &borrowed, out).unwrap();
    });
    let in_place = on_every_backend(rest, |backend, in_out| {
        settings.with_backend(backend).unwrap().blend_in_place(&owned, in_out).unwrap();
    });
    assert_same_floats(&in_place, &separate, "in place");
    separate
}

#[track_caller]
pub fn blend(rest: &[Transform], layers: &[OwnedLayer]) -> Vec<Transform> {
    blend_with(Settings::new(), rest, layers)
}

pub fn additive(pose: &[Transform], reference: &[Transform]) -> Vec<Transform> {
    // Zeros in the padding are not scales of zero.
    let (pose, reference) = (Floats::new(pose, f32::NAN), Floats::new(reference, 0.0));
    on_every_backend(&unwritten(pose.joints), |backend, out| {
        let settings = Settings::new().with_backend(backend).unwrap();
        settings.make_additive(pose.view(), reference.view(), out).unwrap();
    })
}

#[track_caller]
pub fn assert_close<T: Into<f64>, const N: usize>(found: [T; N], expected: [T; N], within: f64) {
    let (found, expected) = (found.map(T::into), expected.map(T::into));
    approx::assert_abs_diff_eq!(found[..], expected[..], epsilon = within);
}
