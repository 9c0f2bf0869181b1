//! Races stepping and posing a crowd of players against the animator alone on the same layers.

#[path = "../../benches/support/race.rs"]
mod race;

use std::error::Error;
use std::hint::black_box;
use std::path::PathBuf;

use blendlane::pack::Pack;
use blendlane::player::{Player, Rig, Stage};
use blendlane::pose::{Animator, Layer, Matrix, Wrap};
use blendlane::{Backend, Mode};
use blendlane_import::{ClipRequest, ClipSet, Hints, MotionFile};
use race::{Frame, VARIANTS, race};

const FRAME: f64 = 1.0 / 60.0;
const PLAYERS: usize = 1000;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Players between a walk and a run, each at its own speed and its own place in the stride.
#[derive(Clone)]
struct Crowd {
    stage: Stage,
    players: Vec<Player>,
    matrices: Vec<Matrix>,
}

impl Crowd {
    /// Each player has faded in from the run alone over `fade` seconds, and played for one more.
    fn new(pack: &Pack, count: usize, spare_slots: usize, fade: f64) -> Result<Self> {
        let mut rig = Rig::new(pack.clone());
        let names = [0, 1].map(|clip| pack.clips()[clip].name());
        let (body, run, gaits) = (rig.body(), rig.clip(names[1])?, rig.add_gaits(&names)?);
        let [slow, fast] = [rig.velocity(names[0])?, rig.velocity(names[1])?];
        for _ in 0..spare_slots {
            rig.add_slot(Mode::Override, &pack.skeleton().names()[5])?;
        }
        let (mut stage, mut players) = (Stage::new(rig), Vec::new());
        for index in 0..count {
            let (mut player, share) = (stage.spawn(), 0.1 + 0.1 * (index % 9) as f32);
            player.play(body, run, 0.0)?;
            stage.step(&mut player, 0.37 * index as f64)?;
            player.steer(body, [0, 1, 2].map(|i| slow[i] + share * (fast[i] - slow[i])), 0.0)?;
            stage.step(&mut player, 0.0)?;
            player.play(body, gaits, fade)?;
            let step = stage.step(&mut player, 1.0)?;
            assert!(!step.events().is_empty() && step.root().translation() != [0.0; 3]);
            assert_eq!(player.is_fading(), fade > 1.0);
            players.push(player);
        }
        let matrices = vec![Matrix::default(); count * pack.skeleton().len()];
        Ok(Self { stage, players, matrices })
    }

    fn frame(&mut self) {
        let Self { stage, players, matrices } = self;
        for player in &mut *players {
            black_box(stage.step(player, FRAME).unwrap());
        }
        let joints = stage.rig().skeleton().len();
        stage.model_matrices(players, black_box(matrices), joints).unwrap();
    }

    fn on(mut self, backend: Backend) -> Frame<'static> {
        self.stage.set_backend(backend).unwrap();
        Box::new(move |_| self.frame())
    }
}

fn measure(name: &str, pack: &Pack, backend: Backend) -> Result<()> {
    let count = if race::is_wanted() { PLAYERS } else { 10 };
    let [plain, spare, finished, fading] = [(0, 0.0), (3, 0.0), (0, 0.5), (0, 1e5)]
        .map(|(spare_slots, fade)| Crowd::new(pack, count, spare_slots, fade));
    let mut crowds = [plain?, spare?, finished?, fading?, Crowd::new(pack, 10 * count, 0, 0.0)?];
    crowds.iter_mut().for_each(Crowd::frame);
    assert!(crowds[1..3].iter().all(|crowd| crowd.matrices == crowds[0].matrices));
    if !race::is_wanted() {
        return Ok(());
    }

    // The animator is given its layers ready made.
    let layers = |frame: usize, index: usize| {
        let time = 0.37 * index as f64 + FRAME * frame as f64;
        [0, 1].map(|clip| Layer::new(Mode::Absolute, &pack.clips()[clip], 0.5).at(time, Wrap::Loop))
    };
    let layers = |frame| (0..count).map(|index| layers(frame, index)).collect::<Vec<[Layer; 2]>>();
    let layers: Vec<_> = (0..VARIANTS).map(layers).collect();
    let (mut animator, mut matrices) = (Animator::new(pack.skeleton()), crowds[0].matrices.clone());
    animator.set_backend(backend)?;
    let mut bare: Frame = Box::new(|frame| {
        animator.crowd_matrices(&layers[frame % VARIANTS], black_box(&mut matrices)).unwrap();
    });
    let [mut plain, mut spare, mut finished, mut fading, mut large] =
        crowds.map(|crowd| crowd.on(backend));
    let times =
        race(&mut [&mut bare, &mut plain, &mut spare, &mut finished, &mut fading, &mut large]);
    print!("{name:7}{backend:9}{:12.0}{:9.2}", times[0] / count as f64, times[1] / times[0]);
    times[2..].iter().for_each(|time| print!("{:10.2}", time / times[1]));
    println!();
    Ok(())
}

/// The speed-up from giving each of two threads half of a crowd and a clone of the stage.
fn on_two_threads(pack: &Pack) -> Result<f64> {
    let mut whole = Crowd::new(pack, 10 * PLAYERS, 0, 0.0)?;
    let half = Crowd::new(pack, 5 * PLAYERS, 0, 0.0)?;
    let mut halves = [half.clone(), half];
    let mut contenders: [Frame; 2] = [
        Box::new(|_| whole.frame()),
        Box::new(|_| {
            let [first, second] = &mut halves;
            std::thread::scope(|scope| {
                scope.spawn(|| first.frame());
                second.frame();
            });
        }),
    ];
    let times = race(&mut contenders.each_mut());
    Ok(times[0] / times[1])
}

fn main() -> Result<()> {
    let Some(data) = std::env::var_os("BLENDLANE_DATA").map(PathBuf::from) else {
        println!("skipped: BLENDLANE_DATA is not set");
        return Ok(());
    };
    let [walk, run, knight] = ["cmu/02_01_walk.bvh", "cmu/02_03_run.bvh", "game/Knight.glb"]
        .map(|path| MotionFile::open(data.join("data").join(path)));
    let (walk, run, knight) = (walk?, run?, knight?);
    let gaits = [
        ("CMU", [walk.first_take()?, run.first_take()?]),
        ("Knight", [knight.take("Walking_A")?, knight.take("Running_A")?]),
    ];
    if race::is_wanted() {
        println!("`players` is a multiple of the animator's time, and the rest of `players`.");
        println!("clips  back end  animator ns  players  +3 slots     faded    fading    10,000");
    }
    for (name, takes) in gaits {
        let loops = takes.map(|take| ClipRequest::new(take).with_looping(true).with_footfalls());
        let pack = ClipSet::new(&loops, &Hints::new())?.to_pack()?;
        let mut tuned = Backend::available().filter(|&backend| backend != Backend::Scalar);
        tuned.try_for_each(|backend| measure(name, &pack, backend))?;
        if race::is_wanted() {
            println!("{name}: two threads are {:.2} times as fast", on_two_threads(&pack)?);
        }
    }
    Ok(())
}
