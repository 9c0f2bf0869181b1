//! What drives a character: blend spaces and sync groups.

use blendlane::sync::{Event, Group, Track};
use blendlane::{BlendSpace, Error};

use crate::Work;

pub fn blend_spaces(work: &mut Work) -> Result<(), Error> {
    let mut samples = work.many(9, Work::floats::<2>);
    let (plain, ring) = (BlendSpace::new(&samples)?, BlendSpace::polar(&samples)?);
    samples[0] = [0.0; 2];
    for space in [plain, ring, BlendSpace::polar(&samples)?] {
        for scale in [0.01, 1.0, 3.0].repeat(10) {
            let mut weights = [0.0; 9];
            space.weights([scale * work.float(), scale * work.float()], &mut weights)?;
            work.record(&weights);
        }
    }
    Ok(())
}

/// Clips that join as the group plays, and steps of many loops in either direction.
pub fn group(work: &mut Work) -> Result<(), Error> {
    let mut group = Group::new();
    // The third clip keeps its own clock.
    for hashes in [[0, 1], [1, 0], [2, 3], [0, 1]] {
        let times = [work.rng.f64(), 1.0 + work.rng.f64()];
        let events = [0, 1].map(|i| Event::from_hashes(times[i], hashes[i], hashes[i] ^ 1));
        let clip = group.join(&Track::new(times[1], events)?, work.rng.bool(), work.rng.f32())?;
        for scale in [0.1, 9.0].repeat(5) {
            group.step(scale * f64::from(work.float()))?;
            work.record(&[group.last_step(clip)?.crossings().count() as u32]);
            work.record(&group.to_bytes());
        }
    }
    Ok(())
}
