//! The CSV writer and reader take no more memory for more rows.

use std::io;

use crate::allocations::allocations_in;
use blendlane::csv::{Reader, Space, Style, WriteSettings, Writer};
use blendlane::pose::{Skeleton, Transform};

const ROWS: usize = 5000;

fn skeleton() -> Skeleton {
    let joint = Transform { translation: [0.1, -2.5, 30.0], rotation: [0.5; 4], scale: [1.0; 3] };
    Skeleton::new(["Hip", "Knee"], &[None, Some(0)], &[joint; 2]).unwrap()
}

fn settings() -> WriteSettings {
    WriteSettings::new().with_space(Space::Model).with_time(true).with_curves(["Smile"])
}

#[test]
fn writing_allocates_nothing_after_the_first_row() {
    let skeleton = skeleton();
    for style in [Style::Default, Style::O3de] {
        let mut writer = Writer::new(io::sink(), &skeleton, &settings().with_style(style)).unwrap();
        let mut write = |row| writer.write_row(row as f64 / 30.0, skeleton.rest(), &[0.5]).unwrap();
        write(0);
        assert_eq!(allocations_in(|| (1..ROWS).for_each(write)), 0);
    }
}

#[test]
fn reading_allocates_nothing_after_the_first_row() {
    let skeleton = skeleton();
    let mut writer = Writer::new(Vec::new(), &skeleton, &settings()).unwrap();
    for row in 0..ROWS {
        writer.write_row(row as f64 / 30.0, skeleton.rest(), &[0.5]).unwrap();
    }
    let file = writer.finish().unwrap();

    let (mut reader, mut pose) = (Reader::new(&file[..]).unwrap(), skeleton.rest().clone());
    let mut read = |_| {
        assert_eq!(reader.read_row().unwrap().unwrap().apply(&skeleton, &mut pose).unwrap(), 2);
    };
    read(0);
    assert_eq!(allocations_in(|| (1..ROWS).for_each(read)), 0);
}
