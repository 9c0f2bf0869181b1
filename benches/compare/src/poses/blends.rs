//! Blending alone.

use blendlane::Backend;
use blendlane::pose::{Layer, Pose, Settings, Transform};
use fastrand::Rng;

use super::referee::{Referee, comparable};
use super::scene::{self, Source, Style};
use crate::report::Report;
use crate::rivals::{glam_loop, ozz};

fn glam_layers<'a>(
    sources: &'a [Source],
    poses: &'a [Vec<glam_loop::Joint>],
) -> Vec<glam_loop::Layer<'a>> {
    let layer = |(source, pose): (&'a Source, &'a Vec<_>)| glam_loop::Layer {
        mode: source.mode,
        pose,
        weight: source.weight,
        mask: source.mask.as_deref(),
    };
    sources.iter().zip(poses).map(layer).collect()
}

fn our_layer<'a>((source, pose): (&'a Source, &'a Pose)) -> Layer<'a> {
    let layer = Layer::new(source.mode, pose, source.weight);
    source.mask.as_deref().map_or(layer, |mask| layer.with_mask(mask))
}

/// Every character has layers and an output in memory of its own.
pub fn race(
    report: &mut Report,
    title: &str,
    [joints, layers, characters]: [usize; 3],
    style: Style,
    aims: impl Fn(Backend) -> Option<f64>,
) {
    if !report.wants(title) {
        return;
    }
    let mut rng = Rng::with_seed(4);
    let rest = scene::pose(joints, &mut rng);
    let crowd: Vec<Vec<Source>> =
        (0..characters).map(|_| scene::sources(joints, layers, style, &mut rng)).collect();
    fn converted<T>(crowd: &[Vec<Source>], convert: impl Fn(&[Transform]) -> T) -> Vec<Vec<T>> {
        crowd
            .iter()
            .map(|sources| sources.iter().map(|source| convert(&source.pose)).collect())
            .collect()
    }
    let ozz_skeleton = ozz::skeleton(&scene::parents(joints), &rest);
    let (glam_rest, glam_poses) = (glam_loop::joints(&rest), converted(&crowd, glam_loop::joints));
    let (our_rest, our_poses) =
        (Pose::from_transforms(&rest), converted(&crowd, Pose::from_transforms));
    let mut referee = Referee::default();

    let jobs: Vec<_> = crowd
        .iter()
        .map(|sources| {
            ozz::blend(
                &ozz_skeleton,
                sources.iter().map(|source| {
                    (source.mode, &source.pose[..], source.weight, source.mask.as_deref())
                }),
            )
        })
        .collect();
    let mut entries = vec![referee.enter(
        "ozz-animation-rs",
        jobs,
        |jobs, _| jobs.iter_mut().for_each(|job| job.run().unwrap()),
        |jobs| {
            comparable(jobs.iter().flat_map(|job| ozz::transforms(job.output().unwrap(), joints)))
        },
    )];
    entries.push(
        referee.enter(
            "glam loop",
            crowd
                .iter()
                .zip(&glam_poses)
                .map(|(sources, poses)| (glam_layers(sources, poses), glam_rest.clone()))
                .collect::<Vec<_>>(),
            |crowd, _| {
                crowd.iter_mut().for_each(|(layers, out)| glam_loop::blend(&glam_rest, layers, out))
            },
            |crowd| comparable(crowd.iter().flat_map(|(_, out)| glam_loop::transforms(out))),
        ),
    );
    for backend in Backend::available() {
        let (settings, rest) = (Settings::new().with_backend(backend).unwrap(), &our_rest);
        let layers = crowd
            .iter()
            .zip(&our_poses)
            .map(|(sources, poses)| sources.iter().zip(poses).map(our_layer).collect::<Vec<_>>());
        let entry = referee.enter(
            &format!("blendlane, {backend}"),
            layers.map(|layers| (layers, rest.clone())).collect::<Vec<_>>(),
            move |crowd, _| {
                crowd
                    .iter_mut()
                    .for_each(|(layers, out)| settings.blend(rest, layers, out).unwrap())
            },
            |crowd| comparable(crowd.iter().flat_map(|(_, out)| out.iter())),
        );
        entries.push(entry.aiming(aims(backend)));
    }
    report.race(title, "joint", (joints * characters) as f64, entries);
}

/// Four arrays of structs in and one out, with the conversions counted.
pub fn through_structs(report: &mut Report, joints: usize, backend: Backend) {
    let title = format!("poses: {joints} joints, 4 layers, structs in and out");
    if !report.wants(&title) {
        return;
    }
    let mut rng = Rng::with_seed(5);
    let rest = scene::pose(joints, &mut rng);
    let sources = scene::sources(joints, 4, Style::Plain, &mut rng);
    let glam_rest = glam_loop::joints(&rest);
    let glam_poses: Vec<_> = sources.iter().map(|source| glam_loop::joints(&source.pose)).collect();
    let (settings, our_rest) =
        (Settings::new().with_backend(backend).unwrap(), Pose::from_transforms(&rest));
    let mut referee = Referee::default();

    let glam = referee.enter(
        "glam loop",
        (glam_layers(&sources, &glam_poses), glam_rest.clone()),
        |(layers, out), _| glam_loop::blend(&glam_rest, layers, out),
        |(_, out)| comparable(glam_loop::transforms(out)),
    );
    let ours = referee.enter(
        "blendlane",
        ([(); 4].map(|()| our_rest.clone()), our_rest.clone(), rest.clone()),
        |(poses, blended, out), _| {
            poses.iter_mut().zip(&sources).for_each(|(pose, source)| {
                settings.copy_from_transforms(&source.pose, pose).unwrap()
            });
            let layers: [Layer; 4] =
                std::array::from_fn(|layer| our_layer((&sources[layer], &poses[layer])));
            settings.blend(&our_rest, &layers, &mut *blended).unwrap();
            settings.copy_to_transforms(&*blended, out).unwrap();
        },
        |(.., out)| comparable(out.clone()),
    );
    report.race(
        &title,
        "joint",
        joints as f64,
        vec![glam, ours.aiming((backend == Backend::best()).then_some(1.5))],
    );
}
