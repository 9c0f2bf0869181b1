//! The CSV writer against `write!` per float into a `BufWriter`, and the reader.
//!
//! The baselines are handed their floats ready-made, while the writer also unpacks each pose and
//! turns its quaternions into axes. All write to memory that is reused.

use std::hint::black_box;
use std::io::{self, BufWriter, Write};

use blendlane::csv::{Reader, Style, WriteSettings, Writer};
use blendlane::pose::{Pose, Skeleton, Transform};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use fastrand::Rng;

const JOINTS: usize = 67;
const ROWS: usize = 240;

fn random_pose(rng: &mut Rng) -> Pose {
    let joints = [(); JOINTS].map(|()| {
        let rotation = [(); 4].map(|()| rng.f32() - 0.5);
        let length = rotation.iter().map(|c| c * c).sum::<f32>().sqrt();
        Transform {
            translation: [(); 3].map(|()| 40.0 * rng.f32() - 20.0),
            rotation: rotation.map(|c| c / length),
            ..Transform::IDENTITY
        }
    });
    Pose::from_transforms(&joints)
}

fn write_poses(file: &mut Vec<u8>, skeleton: &Skeleton, poses: &[Pose], style: Style) {
    file.clear();
    let mut writer = Writer::new(file, skeleton, &WriteSettings::new().with_style(style)).unwrap();
    for pose in poses {
        writer.write_pose(pose).unwrap();
    }
    writer.finish().unwrap();
}

fn write_floats(file: &mut Vec<u8>, rows: &[Vec<f32>], style: Style) -> io::Result<()> {
    file.clear();
    let mut output = BufWriter::new(file);
    for row in rows {
        for (column, value) in row.iter().enumerate() {
            match style {
                Style::O3de => write!(output, "{value:.8}")?,
                _ => write!(output, "{value}")?,
            }
            output.write_all(if column + 1 < row.len() { b"," } else { b"\n" })?;
        }
    }
    output.flush()
}

fn floats(file: &[u8], header_lines: usize) -> Vec<Vec<f32>> {
    let lines = str::from_utf8(file).unwrap().lines().skip(header_lines);
    lines.map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect()
}

fn csv(criterion: &mut Criterion) {
    let mut rng = Rng::with_seed(1);
    let names = (0..JOINTS).map(|joint| format!("Joint{joint}"));
    let skeleton = Skeleton::new(names, &[None; JOINTS], &[Transform::IDENTITY; JOINTS]).unwrap();
    let poses: Vec<Pose> = (0..ROWS).map(|_| random_pose(&mut rng)).collect();
    let (mut table, mut file) = (Vec::new(), Vec::new());
    write_poses(&mut table, &skeleton, &poses, Style::Default);
    let rows = floats(&table, 1);

    let mut group = criterion.benchmark_group("csv");
    group.throughput(Throughput::Elements((ROWS * JOINTS * 9) as u64));
    for (name, style) in [("default", Style::Default), ("o3de", Style::O3de)] {
        write_poses(&mut file, &skeleton, &poses, style);
        let written = floats(&file, 1);
        write_floats(&mut file, &rows, style).unwrap();
        assert!(floats(&file, 0) == written, "the baseline writes other numbers");

        group.bench_function(format!("{name}/writer"), |bencher| {
            bencher.iter(|| write_poses(&mut file, &skeleton, black_box(&poses), style));
        });
        group.bench_function(format!("{name}/write_per_float"), |bencher| {
            bencher.iter(|| write_floats(&mut file, black_box(&rows), style).unwrap());
        });
    }
    group.bench_function("default/reader", |bencher| {
        bencher.iter(|| {
            let mut reader = Reader::new(black_box(&table[..])).unwrap();
            while let Some(row) = reader.read_row().unwrap() {
                black_box(row);
            }
        });
    });
    group.finish();
}

criterion_group!(benches, csv);
criterion_main!(benches);
