//! One clip of a group: turns the group's segment and phase into the clip's own time.

use super::marks::Marks;
use super::position::Position;
use super::track::Track;

/// The share by which a clip that is out of phase plays faster or slower. It is at most half a
/// loop out, so it is back in phase within two.
const CATCH_UP_RATE: f64 = 0.25;

#[derive(Clone, Debug)]
pub(super) struct Member {
    pub id: u64,
    pub track: Track,
    pub mirrored: bool,
    pub weight: f32,
    pub marks: Marks,
    /// The clip's own segment when the group's is 0.
    pub first_segment: i64,
    /// The loop in which `first_segment` is counted.
    first_loop: i64,
    /// How many seconds it was ahead of its place in the group when the marks were last chosen.
    lead: f64,
    /// That place.
    lead_origin: Position,
    pub position: Position,
    /// Its position before the last step.
    pub previous: Position,
}

impl Member {
    pub fn new(id: u64, track: Track, mirrored: bool, weight: f32) -> Self {
        let (marks, start) = (Marks::whole_cycle(track.duration()), Position::default());
        Self {
            id,
            track,
            mirrored,
            weight,
            marks,
            first_segment: 0,
            first_loop: 0,
            lead: 0.0,
            lead_origin: start,
            position: start,
            previous: start,
        }
    }

    /// The seconds of this clip between two of the group's marks.
    pub fn seconds_between(&self, from: i64, to: i64) -> f64 {
        self.marks.seconds_between(self.first_segment + from, self.first_segment + to)
    }

    /// Where the clip is when the group is at `phase` of `segment`.
    ///
    /// The lead shrinks with the distance from its origin, not with the steps taken, so the result
    /// is the same however the group got there.
    pub fn position_at(&self, segment: i64, phase: f64) -> Position {
        let duration = self.track.duration();
        let in_phase = self.marks.position(self.first_segment + segment, phase);
        let distance = in_phase.seconds_since(self.lead_origin, duration).abs();
        let lead = self.lead.abs() - CATCH_UP_RATE * distance;
        let own =
            if lead > 0.0 { in_phase.plus(lead.copysign(self.lead), duration) } else { in_phase };
        Position { loops: own.loops.saturating_add(self.first_loop), ..own }
    }

    /// Stays where it is, and ties the group's segment 0, now at `phase`, to the nearest of its own
    /// segments that is `segment` plus a multiple of `stride`.
    pub fn tie(&mut self, segment: i64, stride: i64, phase: f64) {
        let here = Position { loops: 0, time: self.position.time };
        let lead_over = |segment| {
            here.seconds_since(self.marks.position(segment, phase), self.track.duration())
        };
        let (current, _) = self.marks.locate(here.time);
        let latest = current - (current - segment).rem_euclid(stride);
        let nearest = [latest - stride, latest + stride].into_iter().fold(latest, |best, other| {
            if lead_over(other).abs() < lead_over(best).abs() { other } else { best }
        });
        self.lead = lead_over(nearest);
        self.lead_origin = self.marks.position(nearest, phase);
        self.first_segment = nearest;
        self.first_loop = self.position.loops;
    }

    /// Jumps to the place that it was just tied to, and calls that loop 0.
    pub fn snap(&mut self) {
        self.lead = 0.0;
        self.first_loop = -self.lead_origin.loops;
        self.jump_to(Position { loops: 0, ..self.lead_origin });
    }

    pub fn jump_to(&mut self, position: Position) {
        (self.previous, self.position) = (position, position);
    }
}
