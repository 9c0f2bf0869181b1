//! The races on poses.

mod blends;
mod frames;
mod library;
mod matrices;
mod referee;
mod scene;
mod sizes;

use std::error::Error;
use std::path::Path;

use blendlane::Backend;

use self::library::{FIGURES, Figure};
use self::scene::Style;
use crate::report::Report;

/// Whole frames run on each of `backends`, and the conversion of structs on the last of them. The
/// other races have every back end as a contender.
pub fn race_all(report: &mut Report, backends: &[Backend]) -> Result<(), Box<dyn Error>> {
    for joints in [31, 60, 67, 256] {
        for (style, name) in
            [(Style::Plain, "plain"), (Style::Masked, "masked"), (Style::Additive, "additive")]
        {
            for layers in [2, 4, 8] {
                let aims = |backend| blend_target(backend, joints, layers, style);
                let title = format!("poses: {joints} joints, {layers} layers, {name}");
                blends::race(report, &title, [joints, layers, 1], style, aims);
            }
        }
        blends::through_structs(report, joints, *backends.last().ok_or("no back end")?);
        matrices::race(report, joints);
    }
    let aims = |candidate| (candidate == Backend::best()).then_some(1.3);
    let title = "poses: 67 joints, 4 layers, a crowd of 1000";
    blends::race(report, title, [67, 4, 1_000], Style::Plain, aims);

    match std::env::var_os("BLENDLANE_DATA") {
        Some(folder) => race_whole_frames(report, Path::new(&folder), backends)?,
        None => println!("BLENDLANE_DATA is not set, so the whole frames are left out."),
    }
    Ok(())
}

/// The speed-up over ozz-animation-rs that a blend aims for.
fn blend_target(backend: Backend, joints: usize, layers: usize, style: Style) -> Option<f64> {
    match (backend, joints, layers, style) {
        (Backend::Portable, 31 | 60, 4, Style::Plain) => Some(0.95),
        (Backend::Portable, 31 | 60, 4, Style::Masked) => Some(0.8),
        (_, 31 | 60, ..) => None,
        (Backend::Portable, ..) => Some(0.85),
        (Backend::Avx2, ..) => Some(1.7),
        (Backend::Avx512, .., Style::Plain) => Some(3.5),
        (Backend::Avx512, ..) => Some(3.0),
        _ => None,
    }
}

fn race_whole_frames(
    report: &mut Report,
    folder: &Path,
    backends: &[Backend],
) -> Result<(), Box<dyn Error>> {
    let title = "frames: size against error";
    if report.wants(title) {
        println!("\n{title}");
        sizes::print(folder)?;
        report.has_sizes = true;
    }
    for files in &FIGURES {
        let (figure, joints) = (Figure::read(folder, files)?, files.joints);
        for work in &frames::WORKS {
            for &backend in backends {
                let title = format!("frames: {joints} joints, {}, {backend}", work.name);
                if report.wants(&title) {
                    frames::race(report, &title, &figure, work, backend);
                }
            }
        }
    }
    Ok(())
}
