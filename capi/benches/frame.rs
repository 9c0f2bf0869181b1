//! What the C interface adds to a hot character's fused frame: four compact clips, sampled, blended
//! and placed. Under `cargo test` it only checks that both sides give the same matrices.

use std::hint::black_box;
use std::ptr::{null, null_mut};
use std::time::Instant;

use blendlane::pack::Pack;
use blendlane::pose::{Animator, Clip, CompactClip, Layer, Matrix, Skeleton, Transform, Wrap};
use blendlane::{Backend, Mode};
use blendlane_c::animator::*;
use blendlane_c::clip::BlendlaneWrap;
use blendlane_c::inputs::BlendlaneMode;
use blendlane_c::library::BlendlaneBackend;
use blendlane_c::pack::*;
use blendlane_c::pose::{BlendlaneLayer, BlendlanePoseSettings, BlendlaneSignRule};
use blendlane_c::status::BlendlaneStatus;

const WEIGHTS: [f32; 4] = [0.4, 0.3, 0.2, 0.1];
const ROUNDS: usize = 301;
const FRAMES_IN_A_ROUND: usize = 1000;

/// Limbs of five joints, of which only the root has a translation that moves, as in real clips.
fn make_pack(joints: usize) -> Result<Pack, blendlane::pack::Error> {
    let parent =
        |joint: usize| joint.checked_sub(1).map(|last| if last % 5 == 0 { 0 } else { last });
    let parents: Vec<_> = (0..joints).map(parent).collect();
    let bone = Transform { translation: [0.0, 1.0, 0.0], ..Transform::IDENTITY };
    let mut pack = Pack::new(Skeleton::new(vec![""; joints], &parents, &vec![bone; joints])?)?;
    for number in 0..WEIGHTS.len() {
        let mut clip = Clip::new(joints, 0, 30.0)?;
        for frame in 0..=30 {
            let swing = |joint: usize| {
                let phase = frame as f32 * 0.2 + (joint + number) as f32;
                let (sin, cos) = (0.3 * phase.sin()).sin_cos();
                Transform { rotation: [0.6 * sin, 0.0, 0.8 * sin, cos], ..bone }
            };
            let mut transforms: Vec<_> = (0..joints).map(swing).collect();
            transforms[0].translation[2] = frame as f32;
            clip.push_frame(&transforms, &[])?;
        }
        clip.set_name(number.to_string());
        pack.push(CompactClip::new(&clip, pack.skeleton())?)?;
    }
    Ok(pack)
}

fn time_of(frame: usize, layer: usize) -> f64 {
    black_box(frame as f64 / 61.0 + layer as f64 / 4.0)
}

fn nanoseconds(frame: &mut impl FnMut(usize)) -> f64 {
    let start = Instant::now();
    (0..FRAMES_IN_A_ROUND).for_each(frame);
    start.elapsed().as_nanos() as f64 / FRAMES_IN_A_ROUND as f64
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    *values.collect::<Vec<_>>().select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
}

#[track_caller]
fn ok(status: BlendlaneStatus) {
    assert_eq!(status, BlendlaneStatus::OK);
}

fn race(pack: &Pack, backend: Backend, c_backend: BlendlaneBackend) {
    let joints = pack.skeleton().len();
    let [mut from_rust, mut from_c] = [(); 2].map(|()| vec![Matrix::default(); joints]);
    let bytes = pack.to_bytes();

    // Both sides load their clips, so that they lie in memory alike.
    let pack = Pack::from_bytes(&bytes).unwrap();
    let mut animator = Animator::new(pack.skeleton());
    animator.set_backend(backend).unwrap();
    let clips = [0, 1, 2, 3].map(|layer| &pack.clips()[layer]);
    let mut rust = |frame| {
        let layer = |n: usize| {
            Layer::new(Mode::Absolute, clips[n], WEIGHTS[n]).at(time_of(frame, n), Wrap::Loop)
        };
        let layers = [layer(0), layer(1), layer(2), layer(3)];
        animator.model_matrices(&layers, black_box(&mut from_rust)).unwrap();
    };

    let (mut c_pack, mut skeleton, mut c_animator) = (null_mut(), null(), null_mut());
    let sign_rule = BlendlaneSignRule::SHORTEST;
    let settings = BlendlanePoseSettings { threshold: 1.0, sign_rule, backend: c_backend };
    // SAFETY: each pointer is to a local of the right type, or to an object that `ok` saw made.
    let c_clips = unsafe {
        ok(blendlane_pack_load(bytes.as_ptr().cast(), bytes.len(), &mut c_pack));
        ok(blendlane_pack_skeleton(c_pack, &mut skeleton));
        ok(blendlane_animator_create(skeleton, &mut c_animator));
        ok(blendlane_animator_set_settings(c_animator, &settings));
        [0, 1, 2, 3].map(|layer| {
            let mut packed = std::mem::zeroed();
            ok(blendlane_pack_clip(c_pack, layer, &mut packed));
            packed.clip
        })
    };
    // Through a pointer, as from another language, so that nothing is inlined.
    let call = black_box(
        blendlane_animator_model_matrices as unsafe extern "C" fn(_, _, usize, _, _) -> _,
    );
    let mut c = |frame| {
        let layer = |n: usize| BlendlaneLayer {
            mode: BlendlaneMode::ABSOLUTE,
            weight: WEIGHTS[n],
            time: time_of(frame, n),
            wrap: BlendlaneWrap::LOOP,
            compact_clip: c_clips[n],
            clip: null(),
            pose: null(),
            mask: null(),
            joint_count: 0,
        };
        let layers = [layer(0), layer(1), layer(2), layer(3)];
        // SAFETY: the objects live until the end of `race`, and the counts are the arrays' own.
        ok(unsafe { call(c_animator, layers.as_ptr(), 4, from_c.as_mut_ptr().cast(), joints) });
    };

    if std::env::args().any(|argument| argument == "--bench") {
        let rounds = [(); ROUNDS].map(|()| [nanoseconds(&mut rust), nanoseconds(&mut c)]);
        let [in_rust, in_c] = [0, 1].map(|side| median(rounds.iter().map(|round| round[side])));
        let ratio = median(rounds.iter().map(|[rust, c]| c / rust));
        println!(
            "{joints} joints, {backend}: Rust {in_rust:.0} ns, C {in_c:.0} ns, {ratio:.3} times"
        );
    }
    rust(7);
    c(7);
    assert!(from_rust == from_c && from_c[0][3][2] > 0.0);
    // SAFETY: each was made above, and is not used again.
    unsafe {
        blendlane_animator_destroy(c_animator);
        blendlane_pack_destroy(c_pack);
    }
}

fn main() {
    let backends = [
        (Backend::Portable, BlendlaneBackend::PORTABLE),
        (Backend::Avx2, BlendlaneBackend::AVX2),
        (Backend::Avx512, BlendlaneBackend::AVX512),
    ];
    for joints in [67, 21] {
        let pack = make_pack(joints).unwrap();
        for (backend, c_backend) in backends.into_iter().filter(|pair| pair.0.is_available()) {
            race(&pack, backend, c_backend);
        }
    }
}
