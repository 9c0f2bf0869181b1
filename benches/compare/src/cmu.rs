//! A wiring from real motion capture: each clip drives only the curves that move in it.

use std::error::Error;
use std::path::Path;

use blendlane::Mode;
use fastrand::Rng;

use crate::support::workload::Run;

const CLIPS: [(&str, Mode); 3] = [
    ("02_01_walk", Mode::Absolute),
    ("02_03_run", Mode::Absolute),
    ("02_05_punch_first451", Mode::Additive),
];

/// For each clip, whether each of a character's curves moves.
pub struct Moving(Vec<Vec<bool>>);

impl Moving {
    pub fn read(folder: &Path) -> Result<Self, Box<dyn Error>> {
        let moving = |(name, _)| -> Result<Vec<bool>, Box<dyn Error>> {
            let path = folder.join(format!("data/cmu/{name}.bvh"));
            let text = std::fs::read_to_string(&path)
                .map_err(|error| format!("{}: {error}", path.display()))?;
            // Frame 0 is an added T-pose.
            let lines = text.lines().skip_while(|line| !line.starts_with("Frame Time")).skip(2);
            let rows = lines
                .map(|line| line.split_whitespace().map(str::parse).collect())
                .collect::<Result<Vec<Vec<f32>>, _>>()?;
            let first = rows.first().ok_or("a clip has no frames")?;
            Ok((0..first.len())
                .map(|curve| rows.iter().any(|row| row.get(curve) != first.get(curve)))
                .collect())
        };
        CLIPS.into_iter().map(moving).collect::<Result<_, _>>().map(Self)
    }

    /// Characters side by side, each playing every clip with a chance of three in four.
    pub fn runs(&self, channels: usize, rng: &mut Rng) -> Vec<Run> {
        let mut runs = Vec::new();
        for first in (0..channels).step_by(self.0[0].len()) {
            for (moving, (_, mode)) in self.0.iter().zip(CLIPS) {
                if rng.u8(..4) != 0 {
                    runs.push((
                        mode,
                        (first..channels)
                            .zip(moving)
                            .filter(|(_, moves)| **moves)
                            .map(|(channel, _)| channel as u16)
                            .collect(),
                    ));
                }
            }
        }
        rng.shuffle(&mut runs);
        runs
    }
}
