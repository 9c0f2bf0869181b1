//! One clip of a group: turns the group's segment and phase into the clip's own time.

use super::marks::Marks;
use super::position::Position;
use super::track::Track;

/// How much faster or slower a clip plays while it is out of phase. It is at most half a loop out,
/// so it is back in phase within two loops.
const CATCH_UP_RATE: f64 = 0.25;

#[derive(Debug)]
pub(super) struct Member {
    pub id: u64,
    pub track: Track,
    pub mirrored: bool,
    pub marks: Marks,
    pub state: State,
}

/// The part of a member that playing changes, and that a saved group holds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct State {
    pub weight: f32,
    /// The clip's own segment when the group's is 0.
    pub first_segment: i64,
    /// The loop in which `first_segment` is counted.
    pub first_loop: i64,
    /// How many seconds the clip was ahead of the group when it was last tied.
    pub lead: f64,
    /// Where the clip would have been then, had it been in phase.
    pub lead_origin: Position,
    pub position: Position,
    /// The position before the last step.
    pub previous: Position,
}

impl Clone for Member {
    fn clone(&self) -> Self {
        Self { track: self.track.clone(), marks: self.marks.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { id, track, mirrored, marks, state } = source;
        (self.id, self.mirrored, self.state) = (*id, *mirrored, *state);
        self.track.clone_from(track);
        self.marks.clone_from(marks);
    }
}

impl Member {
    pub fn new(id: u64, track: Track, mirrored: bool, weight: f32) -> Self {
        let marks = Marks::whole_cycle(track.duration());
        Self { id, track, mirrored, marks, state: State { weight, ..State::default() } }
    }

    /// The seconds of this clip between two of the group's marks.
    pub fn seconds_between(&self, from: i64, to: i64) -> f64 {
        let first = self.state.first_segment;
        self.marks.seconds_between(first + from, first + to)
    }

    /// Where the clip is when the group is at `phase` of `segment`.
    ///
    /// The lead shrinks with the distance from its origin, not with the steps taken, so the result
    /// is the same however the group got there.
    pub fn position_at(&self, segment: i64, phase: f64) -> Position {
        self.position_with(&self.state, segment, phase)
    }

    /// [`position_at`](Self::position_at), were the clip in another `state`.
    pub fn position_with(&self, state: &State, segment: i64, phase: f64) -> Position {
        let State { first_segment, first_loop, lead, lead_origin, .. } = *state;
        let duration = self.track.duration();
        let in_phase = self.marks.position(first_segment + segment, phase);
        let distance = in_phase.seconds_since(lead_origin, duration).abs();
        let left = lead.abs() - CATCH_UP_RATE * distance;
        let own = if left > 0.0 { in_phase.plus(left.copysign(lead), duration) } else { in_phase };
        Position { loops: own.loops.saturating_add(first_loop), ..own }
    }

    /// Chooses which of the clip's own segments stands for the group's segment 0, where the group
    /// is now at `phase`. The candidates are `segment` plus any multiple of `stride`, and the one
    /// nearest to the clip wins. The clip does not move: the distance becomes its lead.
    pub fn tie(&mut self, segment: i64, stride: i64, phase: f64) {
        let here = Position { loops: 0, time: self.state.position.time };
        let lead_over = |segment| {
            here.seconds_since(self.marks.position(segment, phase), self.track.duration())
        };
        let (current, _) = self.marks.locate(here.time);
        let latest = current - (current - segment).rem_euclid(stride);
        let nearest = [latest - stride, latest + stride].into_iter().fold(latest, |best, other| {
            if lead_over(other).abs() < lead_over(best).abs() { other } else { best }
        });
        self.state.lead = lead_over(nearest);
        self.state.lead_origin = self.marks.position(nearest, phase);
        self.state.first_segment = nearest;
        self.state.first_loop = self.state.position.loops;
    }

    /// Jumps into phase right after a [`tie`](Self::tie), and counts loops from 0 again.
    pub fn snap(&mut self) {
        self.state.lead = 0.0;
        self.state.first_loop = -self.state.lead_origin.loops;
        self.jump_to(Position { loops: 0, ..self.state.lead_origin });
    }

    pub fn jump_to(&mut self, position: Position) {
        (self.state.previous, self.state.position) = (position, position);
    }
}
