//! Where one clip of a group is: all that playing changes, and that a saved group holds.

use super::marks::Marks;
use super::position::Position;

/// How much faster or slower a clip plays while it is out of phase. It is at most half a loop out,
/// so it is back in phase within two loops.
const CATCH_UP_RATE: f64 = 0.25;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Playhead {
    pub weight: f32,
    /// The loop and the segment in which the clip is when it is in phase.
    pub loops: i64,
    pub segment: i64,
    /// How far it is through that segment. The clips of a set all have the same.
    pub phase: f64,
    /// How many seconds the clip was ahead of its set when it was last tied.
    pub lead: f64,
    /// Where it would have been then, had it been in phase.
    pub origin: Position,
    /// The end and the start of its last step.
    pub now: Position,
    pub before: Position,
}

impl Playhead {
    /// Where the segment, phase and lead put the clip. The lead shrinks with the distance from its
    /// origin, not with the steps taken, so the result is the same however the clip got there.
    #[inline]
    pub fn place(&self, marks: &Marks) -> Position {
        let mut place = marks.position(self.segment, self.phase);
        place.loops = place.loops.saturating_add(self.loops);
        if self.lead == 0.0 {
            return place;
        }
        let distance = place.seconds_since(self.origin, marks.duration).abs();
        let left = self.lead.abs() - CATCH_UP_RATE * distance;
        if left > 0.0 { place.plus(left.copysign(self.lead), marks.duration) } else { place }
    }

    /// Passes `count` marks and goes on to `phase`, in a step of `seconds`.
    #[inline]
    pub fn advance(&mut self, marks: &Marks, count: i64, phase: f64, seconds: f64) {
        self.pass(marks, count);
        (self.phase, self.before) = (phase, self.now);
        let place = self.place(marks);
        // Rounding must not take a clip the wrong way, over an event that it has just crossed.
        if (seconds > 0.0 && place > self.now) || (seconds < 0.0 && place < self.now) {
            self.now = place;
        }
    }

    fn pass(&mut self, marks: &Marks, count: i64) {
        let (loops, segment) = marks.split(self.segment + count);
        (self.loops, self.segment) = (self.loops.saturating_add(loops), segment);
    }

    /// Ties the clip to its set, which is at `phase` of the segment `into_pattern`. A clip that
    /// repeats the pattern takes the nearest repeat. It does not move: the distance is its lead.
    pub fn tie(&mut self, marks: &Marks, into_pattern: i64, phase: f64) {
        let here = Position { loops: 0, time: self.now.time };
        let lead = |segment| here.seconds_since(marks.position(segment, phase), marks.duration);
        let ((current, _), repeat) = (marks.locate(here.time), marks.pattern_len);
        let latest = current - (current - marks.pattern_start - into_pattern).rem_euclid(repeat);
        let nearer = |best, other| if lead(other).abs() < lead(best).abs() { other } else { best };
        let nearest = nearer(nearer(latest, latest - repeat), latest + repeat);
        (self.loops, self.segment, self.phase, self.lead) = (self.now.loops, 0, phase, 0.0);
        self.pass(marks, nearest);
        (self.origin, self.lead) = (self.place(marks), lead(nearest));
    }

    /// Jumps into phase right after a [`tie`](Self::tie), and counts loops from 0 again.
    pub fn drop_lead(&mut self) {
        (self.loops, self.origin.loops, self.lead) = (self.loops - self.origin.loops, 0, 0.0);
        self.jump_to(self.origin);
    }

    pub fn jump_to(&mut self, position: Position) {
        (self.before, self.now) = (position, position);
    }
}
