//! A scene as a GIF or PNG file.

use std::collections::HashMap;
use std::io::Write;

use anyhow::{Context, Result};
use glam::Vec2;
use tiny_skia::Pixmap;

use super::draw::{self, INKS, PAPER, Rgb};
use super::scene::{Camera, Scene};
use crate::progress;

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
    let [width, height] = GIF_SIZE;
    let mut encoder = gif::Encoder::new(out, width, height, palette.as_flattened())?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    let progress = progress::show("drawing", Some(times.len() as u64));
    let (mut indices, mut delay) = (HashMap::new(), 4);
    for (index, time) in times.iter().enumerate() {
        draw::frame(scene, &camera, index, &mut canvas);
        let pixels = canvas.data().as_chunks().0.iter().map(|&[red, green, blue, _]| {
            match [red, green, blue] {
                PAPER => 0,
                colour => *indices.entry(colour).or_insert_with(|| nearest(&palette, colour)),
            }
        });
        let buffer = pixels.collect();
        if let Some(next) = times.get(index + 1) {
            delay = ((next - time) * 100.0).round().max(2.0) as u16;
        }
        encoder.write_frame(&gif::Frame { width, height, buffer, delay, ..Default::default() })?;
        progress.inc(1);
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
    let tints = INKS.into_iter().flat_map(|ink| (1..=3).map(move |thirds| tint(ink, thirds)));
    [PAPER].into_iter().chain(tints).collect()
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
        let rows = canvas.data().chunks(4 * usize::from(PANEL_SIZE[0]));
        for (line, pixels) in lines.iter_mut().zip(rows) {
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
