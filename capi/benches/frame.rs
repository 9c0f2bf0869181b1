//! What the C interface adds to a hot player's frame: steering between two gaits, a step, and its
//! matrices. Under `cargo test` it only checks that both sides give the same matrices.

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::time::Instant;

use blendlane::Backend;
use blendlane::pack::Pack;
use blendlane::player::{Rig, Stage};
use blendlane::pose::Matrix;
use blendlane_c::enums::{self, Enum};
use blendlane_c::ik::Vector;
use blendlane_c::status::Status;
use blendlane_c::{pack, player, rig, stage};

/// Its 21 joints make a short frame, in which the interface shows most.
const PACK: &[u8] = include_bytes!("../../tests/pack/builtin-2.blendlane");
const SECONDS: f64 = 1.0 / 60.0;
const ROUNDS: usize = 301;
const FRAMES_IN_A_ROUND: usize = 1000;

fn speed(frame: usize) -> f32 {
    black_box(150.0 + (frame % 100) as f32)
}

fn nanoseconds(frame: &mut impl FnMut(usize)) -> f64 {
    let start = Instant::now();
    (0..FRAMES_IN_A_ROUND).for_each(frame);
    start.elapsed().as_nanos() as f64 / FRAMES_IN_A_ROUND as f64
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    *values.collect::<Vec<_>>().select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
}

/// What a call writes to its last argument.
#[track_caller]
fn result<T>(call: impl FnOnce(*mut T) -> Status) -> T {
    let mut out = MaybeUninit::uninit();
    assert_eq!(call(out.as_mut_ptr()), Status::OK);
    // SAFETY: a call that succeeds has written it.
    unsafe { out.assume_init() }
}

fn race(backend: Backend) {
    let mut rig = Rig::new(Pack::from_bytes(PACK).unwrap());
    let (body, gaits) = (rig.body(), rig.add_gaits(&["walk", "run"]).unwrap());
    let joints = rig.skeleton().len();
    let [mut from_rust, mut from_c] = [(); 2].map(|()| vec![Matrix::default(); joints]);
    let mut stage = Stage::new(rig);
    stage.set_backend(backend).unwrap();
    let mut hero = stage.spawn();
    hero.play(body, gaits, 0.0).unwrap();
    let mut rust = |frame| {
        hero.steer(body, [0.0, 0.0, speed(frame)], 0.1).unwrap();
        black_box(stage.step(&mut hero, SECONDS).unwrap());
        stage.model_matrices(&[&hero], black_box(&mut from_rust), joints).unwrap();
    };

    // SAFETY: each pointer is to a local of the right type, with that array's own count.
    let (mut stage, mut hero, body) = unsafe {
        let pack = result(|out| pack::pack_load(PACK.as_ptr().cast(), PACK.len(), out));
        let mut rig = result(|out| rig::rig_create(&*pack, out));
        let names = [c"walk".as_ptr(), c"run".as_ptr()];
        let gaits = result(|out| rig::rig_add_gaits(&mut *rig, names.as_ptr(), 2, out));
        let body = result(|out| rig::rig_info(&*rig, out)).body;
        let backend = Enum::of(enums::Backend(Some(backend)));
        let stage = result(|out| stage::stage_create(&mut *rig, backend, out));
        let mut hero = result(|out| stage::stage_spawn(&*stage, out));
        assert_eq!(player::player_play(&mut *hero, body, gaits, 0.0), Status::OK);
        (stage, hero, body)
    };
    // Through pointers, as from another language, so that nothing is inlined.
    let (steer, step, pose) = black_box((
        player::player_steer as unsafe extern "C" fn(_, _, _, _) -> _,
        stage::stage_step as unsafe extern "C" fn(_, _, _, _) -> _,
        stage::stage_model_matrices as unsafe extern "C" fn(_, *const _, usize, _, _, _) -> _,
    ));
    let (stage, hero) = (&raw mut *stage, &raw mut *hero);
    // SAFETY: as above, and the objects live until the end of `race`.
    let mut c = |frame| unsafe {
        assert_eq!(steer(hero, body, Vector { x: 0.0, y: 0.0, z: speed(frame) }, 0.1), Status::OK);
        let mut stepped = MaybeUninit::uninit();
        assert_eq!(step(stage, hero, SECONDS, stepped.as_mut_ptr()), Status::OK);
        let out = from_c.as_mut_ptr();
        assert_eq!(pose(stage, &hero.cast_const(), 1, out, joints, joints), Status::OK);
    };

    if std::env::args().any(|argument| argument == "--bench") {
        let rounds = [(); ROUNDS].map(|()| [nanoseconds(&mut rust), nanoseconds(&mut c)]);
        let [in_rust, in_c] = [0, 1].map(|side| median(rounds.iter().map(|round| round[side])));
        let ratio = median(rounds.iter().map(|[rust, c]| c / rust));
        println!(
            "{joints} joints, {backend}: Rust {in_rust:.0} ns, C {in_c:.0} ns, {ratio:.3} times"
        );
    }
    (0..9).for_each(rust);
    (0..9).for_each(c);
    assert!(from_rust == from_c && from_c[0][3][1] > 0.0);
}

fn main() {
    let vectorised = |backend: &&Backend| **backend != Backend::Scalar && backend.is_available();
    Backend::ALL.iter().filter(vectorised).copied().for_each(race);
}
