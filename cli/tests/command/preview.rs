//! Pictures.

use std::fs::File;
use std::io::BufReader;

use crate::support::*;

const BLUE: [u8; 3] = [24, 112, 200];
const DARK: [u8; 3] = [52, 58, 70];
const ORANGE: [u8; 3] = [235, 120, 20];

/// The delay of each frame, and the frame.
fn gif_frames(folder: &Folder) -> Vec<(u16, Vec<u8>)> {
    let mut decoder = gif::Decoder::new(File::open(folder.path("a.gif")).unwrap()).unwrap();
    std::iter::from_fn(|| {
        decoder.read_next_frame().unwrap().map(|frame| (frame.delay, frame.buffer.to_vec()))
    })
    .collect()
}

#[test]
fn a_gif_moves_in_real_time() {
    let folder = Folder::new();
    assert_eq!(folder.blend("builtin:run --seconds 0.4 --preview a.gif").rows.len(), 25);
    let frames = gif_frames(&folder);
    assert_eq!(frames.iter().map(|frame| frame.0).collect::<Vec<_>>(), [4; 11]);
    assert!(frames.windows(2).all(|pair| pair[0].1 != pair[1].1));

    folder.ok("blend builtin:run --seconds 100 --fps 0.2 --preview a.gif").says("the first 30 s");
    assert_eq!(gif_frames(&folder).iter().map(|frame| frame.0).collect::<Vec<_>>(), [500; 7]);
}

/// The width of a strip, and its pixels.
fn drawn(arguments: &str) -> (u32, Vec<u8>) {
    let folder = Folder::new();
    folder.ok(&format!("blend {arguments} --preview a.png"));
    let mut reader = png::Decoder::new(BufReader::new(File::open(folder.path("a.png")).unwrap()))
        .read_info()
        .unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    (reader.next_frame(&mut pixels).unwrap().width, pixels)
}

/// The width of a strip, and the mean column of its blue and its orange pixels.
fn strip(arguments: &str) -> (u32, [f64; 2]) {
    let (width, pixels) = drawn(arguments);
    let mean_column = |colour: [u8; 3]| {
        let columns = pixels
            .chunks(3)
            .zip(0..)
            .filter(|(pixel, _)| *pixel == colour)
            .map(|(_, at)| f64::from(at % width));
        let columns: Vec<_> = columns.collect();
        assert!(columns.len() > 300);
        columns.iter().sum::<f64>() / columns.len() as f64
    };
    (width, [BLUE, ORANGE].map(mean_column))
}

#[test]
fn a_strip_shows_each_side_in_its_colour() {
    assert_eq!(strip("builtin:walk").0, 8 * 220);
    // With the arms at rest, the side of the leading leg is the farther to the right.
    let legs = |frame: u32| {
        strip(&format!("builtin:walk,frames={frame},mask=LeftUpLeg,mask=RightUpLeg")).1
    };
    let [left_leads, right_leads] = [11, 44].map(legs).map(|[blue, orange]| blue - orange);
    assert!(left_leads > right_leads + 20.0, "{left_leads} and {right_leads}");
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn no_spokes_lead_to_a_rigs_controls() {
    let knight = "$DATA/game/Knight.glb";
    let chop = "take=1H_Melee_Attack_Chop,mode=override,mask=chest,mirror";
    let (_, pixels) = drawn(&format!("{knight},take=Running_A {knight},{chop}"));
    let count = |colour: [u8; 3]| pixels.chunks(3).filter(|pixel| *pixel == colour).count();
    assert!(count(DARK) < count(ORANGE), "{} and {}", count(DARK), count(ORANGE));
}
