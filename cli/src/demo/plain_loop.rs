//! What a programmer would write without the library: each run of channels as a slice, with the
//! vectors left to the compiler, or else a tight loop for each mode. The demo's speed-ups are over this.

use std::mem::take;

use blendlane::{Error, Mode};

use super::channels::Channels;

/// A function that blends one frame of `work`. It finds any runs beforehand.
pub fn plain_loop(work: &Channels, by_runs: bool) -> impl FnMut(&mut [f32]) -> Result<(), Error> {
    let [mut sums, mut totals, mut added] = [(); 3].map(|()| vec![0.0; work.initial.len()]);
    let (mut runs, mut end) = (Vec::new(), 0);
    for (mode, inputs) in &work.batches {
        for run in work.channels[inputs.clone()].chunk_by(|&a, &b| !by_runs || a + 1 == b) {
            runs.push((*mode, run, &work.values[end..][..run.len()], &work.weights[end..]));
            end += run.len();
        }
    }
    move |out| {
        let average = |sum: &mut f32, total: &mut f32, (value, weight): (&f32, &f32)| {
            (*sum, *total) = (*sum + weight.max(0.0) * value, *total + weight.max(0.0));
        };
        for &(mode, channels, values, weights) in &runs {
            let (first, inputs) = (usize::from(channels[0]), values.iter().zip(weights));
            let places = channels.iter().map(|&channel| usize::from(channel));
            if mode == Mode::Additive && by_runs {
                added[first..].iter_mut().zip(inputs).for_each(|(sum, (v, w))| *sum += w * v);
            } else if mode == Mode::Additive {
                places.zip(inputs).for_each(|(at, (value, weight))| added[at] += weight * value);
            } else if by_runs {
                let cells = sums[first..].iter_mut().zip(&mut totals[first..]);
                cells.zip(inputs).for_each(|((sum, total), input)| average(sum, total, input));
            } else {
                let (sums, totals) = (&mut sums[..out.len()], &mut totals[..out.len()]);
                places.zip(inputs).for_each(|(at, it)| average(&mut sums[at], &mut totals[at], it));
            }
        }
        let cells = sums.iter_mut().zip(&mut totals).zip(&mut added).zip(&work.initial);
        for (out, (((sum, total), added), initial)) in out.iter_mut().zip(cells) {
            let divisor = if *total < 1.0 { 1.0 } else { *total };
            *out = (take(sum) + (divisor - take(total)) * initial) / divisor + take(added);
        }
        Ok(())
    }
}

#[test]
fn it_does_the_same_work_as_the_library() {
    let (clips, args) = (super::built_in_clips(), Default::default());
    let work = Channels::new(&crate::job::Job::new(&clips, &args).unwrap()).unwrap();
    let [library, ..] = work.measure(blendlane::Backend::Scalar).unwrap();
    for (work, by_runs) in [(&work, true), (&work.scattered(), false)] {
        let (mut frame, mut ours) = (plain_loop(work, by_runs), work.initial.clone());
        for _ in 0..2 {
            frame(&mut ours).unwrap();
            let mut both = ours.iter().zip(&library.bits);
            assert!(both.all(|(ours, &theirs)| (ours - f32::from_bits(theirs)).abs() < 1e-3));
        }
    }
}
