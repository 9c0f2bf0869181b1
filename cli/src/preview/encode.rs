//! A scene as a GIF or PNG file.

use std::collections::HashMap;
use std::io::Write;

use anyhow::{Context, Result};
use glam::Vec2;
use tiny_skia::Pixmap;

use super::draw::{self, INKS, PAPER, Rgb};
use super::scene::{Camera, Scene};
use crate::progress::Progress;

const GIF_SIZE: [u16; 2] = [360, 300];
const PANEL_SIZE: [u16; 2] = [220, 300];

fn set_up(scene: &Scene, [width, height]: [u16; 2]) -> Result<(Camera, Pixmap)> {
    let canvas = Pixmap::new(width.into(), height.into()).context("the picture has no size")?;
    Ok((scene.camera(Vec2::new(width.into(), height.into())), canvas))
}

/// Shows each frame from its time in seconds, and repeats.
pub fn gif(scene: &Scene, times: &[f64], out: impl Write) -> Result<()> {
    let (camera, mut canvas) = set_up(scene, GIF_SIZE)?;
    let palette = palette();
    let mut encoder = gif::Encoder::new(out, GIF_SIZE[0], GIF_SIZE[1], palette.as_flattened())?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    let mut indices = HashMap::new();
    let mut progress = Progress::new("drawing", times.len() as u64, true);
    let mut delay = 4;
    for (index, time) in times.iter().enumerate() {
        draw::frame(scene, &camera, index, &mut canvas);
        let pixels = canvas.data().as_chunks().0.iter().map(|&[red, green, blue, _]| {
            match [red, green, blue] {
                PAPER => 0,
                colour => *indices.entry(colour).or_insert_with(|| nearest(&palette, colour)),
            }
        });
        let frame = gif::Frame::from_indexed_pixels(
            GIF_SIZE[0],
            GIF_SIZE[1],
            pixels.collect::<Vec<_>>(),
            None,
        );
        delay = times
            .get(index + 1)
            .map_or(delay, |next| ((next - time) * 100.0).round().max(2.0) as u16);
        encoder.write_frame(&gif::Frame { delay, ..frame })?;
        progress.advance(1);
    }
    encoder.into_inner()?;
    Ok(())
}

/// The paper, then each ink in three strengths for smooth edges. Few colours make a small file.
fn palette() -> Vec<Rgb> {
    let tint = |ink: Rgb, thirds: u16| {
        std::array::from_fn(|at| {
            ((u16::from(ink[at]) * thirds + u16::from(PAPER[at]) * (3 - thirds)) / 3) as u8
        })
    };
    [PAPER]
        .into_iter()
        .chain(INKS.into_iter().flat_map(|ink| (1..=3).map(move |thirds| tint(ink, thirds))))
        .collect()
}

fn nearest(palette: &[Rgb], colour: Rgb) -> u8 {
    let distance = |entry: &Rgb| {
        entry.iter().zip(colour).map(|(&a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>()
    };
    palette.iter().zip(0..).min_by_key(|(entry, _)| distance(entry)).map_or(0, |(_, index)| index)
}

/// The frames side by side.
pub fn strip(scene: &Scene, out: impl Write) -> Result<()> {
    let (camera, mut canvas) = set_up(scene, PANEL_SIZE)?;
    let mut lines = vec![Vec::new(); PANEL_SIZE[1].into()];
    for index in 0..scene.frames.len() {
        draw::frame(scene, &camera, index, &mut canvas);
        for (line, pixels) in
            lines.iter_mut().zip(canvas.data().chunks(4 * usize::from(PANEL_SIZE[0])))
        {
            line.extend(pixels.chunks(4).flat_map(|pixel| &pixel[..3]));
        }
    }
    let mut encoder =
        png::Encoder::new(out, canvas.width() * scene.frames.len() as u32, canvas.height());
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&lines.concat())?;
    Ok(writer.finish()?)
}
