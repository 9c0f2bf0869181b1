//! Public types can cross threads and be printed. A type that could not would fail to compile.

use std::fmt::Debug;

use blendlane::blender::{Channel, Fields, Input, KindId, KindInfo, Property, Registry, Track};
use blendlane::pose::*;
use blendlane::*;

const fn shareable<T: Send + Sync + Debug>() {}

const fn copyable<T: Send + Sync + Debug + Copy>() {}

const fn tiers<K: Kind>() {
    shareable::<(K, Accumulator<K>, Plan<K>, Blender<K>)>();
}

const _: () = {
    tiers::<f32>();
    tiers::<f64>();
    tiers::<i32>();
    tiers::<Rotation>();
    tiers::<Angle>();
    tiers::<Discrete>();
    tiers::<Transform>();
    copyable::<(blender::Selection, ease::Ease, ease::Section)>();
    copyable::<(Error, Mode, Weights, Backend)>();
    copyable::<(Channel, Input, Track, Fields, KindId, KindInfo, Property<*const u8>)>();
    copyable::<(Transform, PoseRef, Layer, Settings, SignRule, Wrap, Axis, RootStep)>();
    shareable::<(Registry, Pose, PoseMut, Skeleton, Clip, Mirror, RootMotion)>();
    copyable::<(Layer, Source, LayerFault)>();
    shareable::<(CompactClip, Animator)>();
};

#[test]
fn large_objects_print_a_summary() {
    let pose = Pose::new(1000);
    let printed = [
        format!("{:?}", Accumulator::<f32>::new(1000)),
        format!("{:?}", Plan::<f32>::new(1000, &[(Mode::Absolute, &[0; 500])])),
        format!("{:?}", Layer::new(Mode::Absolute, &pose, 1.0)),
        format!("{:?}", Clip::new(1000, 0, 30.0)),
    ];
    for text in printed {
        assert!(text.contains("1000") && text.len() < 200, "{text}");
    }
}
