//! A whole frame on real clips: sample four, blend them, and make model matrices.

use std::array::from_fn;

use blendlane::pose::{Animator, Clip, CompactClip, Layer, Matrix, Source, Transform, Wrap};
use blendlane::{Backend, Mode};
use fastrand::Rng;
use glam::{Affine3A, Mat4};

use super::library::{self, Figure, RATE};
use super::referee::Referee;
use crate::report::{Entry, Report};
use crate::rivals::glam_loop;

const FRAME_SECONDS: f64 = 1.0 / 60.0;
/// The animator may turn each joint by 0.2°, and that adds up along a limb.
const TOLERANCE: f32 = 0.01;

pub struct Work {
    pub name: &'static str,
    characters: usize,
    clips: usize,
    /// Whether the third layer is a masked override and the fourth is additive.
    is_layered: bool,
}

pub const WORKS: [Work; 4] = [
    Work { name: "one character", characters: 1, clips: 4, is_layered: false },
    Work { name: "one layered character", characters: 1, clips: 4, is_layered: true },
    Work { name: "1000 on 4 clips", characters: 1000, clips: 4, is_layered: false },
    Work { name: "1000 on 200 clips", characters: 1000, clips: 200, is_layered: false },
];

/// One layer of one character.
#[derive(Clone, Copy)]
struct Cue<'a> {
    mode: Mode,
    clip: usize,
    /// Its time when the race starts.
    start: f64,
    weight: f32,
    mask: Option<&'a [f32]>,
}

struct Scene<'a> {
    figure: &'a Figure,
    /// The frames of each clip.
    clips: Vec<Vec<Vec<Transform>>>,
    characters: Vec<[Cue<'a>; 4]>,
}

pub fn race(report: &mut Report, title: &str, figure: &Figure, work: &Work, backend: Backend) {
    let scene = Scene::new(figure, work);
    let clips: Vec<Clip> = scene.clips.iter().map(|frames| library::clip(frames)).collect();
    let compact: Vec<_> =
        clips.iter().map(|clip| CompactClip::new(clip, &figure.skeleton).unwrap()).collect();

    let referee = &mut Referee::within(TOLERANCE);
    let mut entries = vec![
        scene.animator(referee, "Animator, Clip", &clips, backend),
        scene.animator(referee, "Animator, CompactClip", &compact, backend),
    ];
    // The glam loop has no overrides.
    if !work.is_layered {
        entries.insert(0, scene.glam_loop(referee));
    }
    report.race(title, "joint", scene.joints() as f64, entries);
}

impl<'a> Scene<'a> {
    fn new(figure: &'a Figure, work: &Work) -> Self {
        let rng = &mut Rng::with_seed(7);
        let mut clips = figure.library(work.clips, rng);
        let mut character = || {
            from_fn(|layer| Cue {
                mode: Mode::Absolute,
                clip: if work.clips == 4 { layer } else { rng.usize(..work.clips) },
                start: 8.0 * rng.f64(),
                weight: [0.4, 0.3, 0.2, 0.1][layer],
                mask: None,
            })
        };
        let mut characters: Vec<[Cue; 4]> = (0..work.characters).map(|_| character()).collect();
        if work.is_layered {
            library::make_additive(&mut clips[3]);
            for [first, _, third, fourth] in &mut characters {
                first.weight = 0.7;
                (third.mode, third.weight) = (Mode::Override, 0.8);
                third.mask = Some(&figure.upper_body);
                (fourth.mode, fourth.weight) = (Mode::Additive, 0.5);
            }
        }
        Self { figure, clips, characters }
    }

    fn joints(&self) -> usize {
        self.characters.len() * self.figure.skeleton.len()
    }

    /// Enters a contender that fills `out` for a time in seconds. Its clock runs on from turn to
    /// turn, so that it does not replay frames that are still in the cache.
    fn enter<'e, M: Copy + Default + 'e>(
        &self,
        referee: &mut Referee,
        name: &str,
        columns: fn(M) -> Matrix,
        mut animate: impl FnMut(f64, &mut [M]) + 'e,
    ) -> Entry<'e> {
        let size = self.size();
        let in_figure_sizes = |&matrix: &M| {
            let [x, y, z, position] = columns(matrix);
            [x, y, z, position.map(|axis| axis / size)]
        };
        referee.enter(
            name,
            (0.0, vec![M::default(); self.joints()]),
            move |(clock, out), _| {
                *clock += FRAME_SECONDS;
                animate(*clock, out);
            },
            |(_, out)| out.iter().flat_map(in_figure_sizes).flatten().collect(),
        )
    }

    /// How far the rest pose reaches from its root along any axis.
    fn size(&self) -> f32 {
        let skeleton = &self.figure.skeleton;
        let mut rest = vec![Matrix::default(); skeleton.len()];
        skeleton.model_matrices(skeleton.rest(), &mut rest).unwrap();
        let reach =
            |joint: &Matrix| [0, 1, 2].map(|axis| (joint[3][axis] - rest[0][3][axis]).abs());
        rest.iter().flat_map(reach).fold(0.0, f32::max)
    }

    /// Making the layers is timed too.
    fn animator<'e, C>(
        &'e self,
        referee: &mut Referee,
        name: &str,
        clips: &'e [C],
        backend: Backend,
    ) -> Entry<'e>
    where
        &'e C: Into<Source<'e>>,
    {
        let mut animator = Animator::new(&self.figure.skeleton);
        animator.set_backend(backend).unwrap();
        let layers_at = |clock: f64, cues: &[Cue<'a>; 4]| -> [Layer<'e>; 4] {
            let layer = |&Cue { mode, clip, start, weight, mask }| {
                let layer = Layer::new(mode, &clips[clip], weight).at(start + clock, Wrap::Loop);
                mask.map_or(layer, |mask| layer.with_mask(mask))
            };
            [layer(&cues[0]), layer(&cues[1]), layer(&cues[2]), layer(&cues[3])]
        };
        let mut crowd = Vec::new();
        let animate = move |clock, out: &mut [Matrix]| {
            if let [cues] = &self.characters[..] {
                return animator.model_matrices(&layers_at(clock, cues), out).unwrap();
            }
            crowd.clear();
            crowd.extend(self.characters.iter().map(|cues| layers_at(clock, cues)));
            animator.crowd_matrices(&crowd, out).unwrap();
        };
        self.enter(referee, name, |matrix| matrix, animate)
    }

    fn glam_loop(&self, referee: &mut Referee) -> Entry<'_> {
        let skeleton = &self.figure.skeleton;
        let rest = glam_loop::joints(&skeleton.rest().iter().collect::<Vec<_>>());
        let convert = |frames: &Vec<Vec<_>>| frames.iter().map(|f| glam_loop::joints(f)).collect();
        let clips: Vec<Vec<_>> = self.clips.iter().map(convert).collect();
        let [mut blended, mut sampled @ ..] = [(); 5].map(|()| rest.clone());
        let animate = move |clock: f64, out: &mut [Affine3A]| {
            for (cues, out) in self.characters.iter().zip(out.chunks_mut(skeleton.len())) {
                for (cue, pose) in cues.iter().zip(&mut sampled) {
                    let last = (clips[cue.clip].len() - 1) as f64;
                    let loops = (cue.start + clock) * RATE / last;
                    let position = (loops - (loops as u64) as f64) * last;
                    glam_loop::sample(&clips[cue.clip], position, pose);
                }
                let layers: [_; 4] = from_fn(|number| {
                    let Cue { mode, weight, mask, .. } = cues[number];
                    glam_loop::Layer { mode, pose: &sampled[number], weight, mask }
                });
                glam_loop::blend(&rest, &layers, &mut blended);
                glam_loop::model_matrices(skeleton.parents(), &blended, out);
            }
        };
        self.enter(referee, "glam loop", |matrix| Mat4::from(matrix).to_cols_array_2d(), animate)
    }
}
