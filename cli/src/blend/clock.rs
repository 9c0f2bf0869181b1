//! Each clip's time: the output's own, or with `--sync`, what keeps the clips' events together.

use anyhow::Result;
use blendlane::pose::Wrap;
use blendlane::sync::{ClipId, Group, Track};

use crate::job::Job;
use crate::report;

pub struct Clock {
    group: Group,
    /// Each clip's place in the group. Without one, it keeps the output's time.
    members: Vec<Option<ClipId>>,
}

impl Clock {
    pub fn new(job: &Job) -> Result<Self> {
        let (mut group, mut members, mut with_events) = (Group::new(), Vec::new(), 0);
        for clip in job.set.clips() {
            let duration = clip.duration();
            let synced = job.sync && clip.wrap() == Wrap::Loop && duration > 0.0;
            let join =
                || group.join(&Track::new(duration, clip.events().iter().copied())?, false, 1.0);
            members.push(synced.then(join).transpose()?);
            with_events += usize::from(synced && !clip.events().is_empty());
        }
        if with_events > 1 && !group.follows_marks() {
            report::warn("the clips share no events, so each keeps its own pace");
        }
        Ok(Self { group, members })
    }

    /// Plays on for `seconds`, at a speed that `paces` weighs among the clips.
    pub fn step(&mut self, seconds: f64, paces: &[f32]) -> Result<()> {
        for (member, &pace) in self.members.iter().zip(paces) {
            if let Some(member) = *member {
                self.group.set_weight(member, pace)?;
            }
        }
        Ok(self.group.step(seconds)?)
    }

    /// A clip's time, counting the loops that it has played, when the output is at `time`.
    pub fn time(&self, clip: usize, time: f64) -> Result<f64> {
        Ok(self.members[clip].map_or(Ok(time), |member| self.group.unwrapped_time(member))?)
    }
}
