//! Long random runs of edits, against a blender that is only maps and lists.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use blendlane::blender::{Channel, Input, Track};
use blendlane::{Accumulator, Backend, Blender, Mode, Weights};
use bytemuck::{Zeroable, bytes_of};
use fastrand::Rng;

use crate::common::kinds::{Tested, as_results, assert_same_bits, pick, weight};
use crate::common::rule::Term;
use crate::{assert_stale, results};

const AWKWARD: f32 = 0.005;
const LEVELS: &[i32] = &[i32::MIN, -1, 0, 0, 100, 100, i32::MAX];

#[derive(Clone)]
struct NaiveInput<V> {
    handle: Input,
    place: usize,
    level: i32,
    term: Term<V>,
}

/// A copy of a blender, and of what its twin held then.
struct Snapshot<K: Tested> {
    blender: Blender<K>,
    channels: BTreeMap<usize, (Channel, K::Value)>,
    inputs: BTreeMap<usize, NaiveInput<K::Value>>,
    tracks: Vec<(Track, Range<usize>)>,
}

/// A blender beside its naive twin.
struct Twins<K: Tested> {
    blender: Blender<K>,
    rng: Rng,
    /// Each live channel and its initial value, by place.
    channels: BTreeMap<usize, (Channel, K::Value)>,
    /// By the order in which they were added.
    inputs: BTreeMap<usize, NaiveInput<K::Value>>,
    added: usize,
    /// Each track and the keys that its inputs were given, whether or not any is left.
    tracks: Vec<(Track, Range<usize>)>,
    dead_channels: Vec<Channel>,
    dead_inputs: Vec<Input>,
    snapshots: Vec<Snapshot<K>>,
}

impl<K: Tested> Twins<K> {
    fn any_channel(&mut self) -> Option<Channel> {
        self.rng.choice(self.channels.values()).map(|entry| entry.0)
    }

    fn any_input(&mut self) -> Option<usize> {
        match self.rng.u8(..4) {
            0 => self.inputs.keys().next_back().copied(),
            _ => self.rng.choice(self.inputs.keys()).copied(),
        }
    }

    /// A live track. One that has lost its last input must be stale.
    fn any_track(&mut self) -> Option<(Track, Range<usize>)> {
        let number = self.rng.choice(0..self.tracks.len())?;
        let (track, keys) = self.tracks[number].clone();
        if self.inputs.range(keys.clone()).next().is_none() {
            assert_stale(self.blender.remove_track(track), "track");
            self.tracks.swap_remove(number);
            return None;
        }
        Some((track, keys))
    }

    fn allocate(&mut self) {
        let count = pick(&mut self.rng, &[1, 1, 1, 3, 20]);
        let initial = K::values(&mut self.rng, count, AWKWARD);
        let places = self.blender.channel_count();
        let had_room = (0..places).any(|place| {
            place + count <= places && self.channels.range(place..place + count).next().is_none()
        });
        let handles = match *initial {
            [one] => vec![self.blender.allocate(one).unwrap()],
            _ => self.blender.allocate_many(&initial).unwrap(),
        };
        assert!(!had_room || self.blender.channel_count() == places, "released places are reused");
        for (offset, (&channel, value)) in handles.iter().zip(initial).enumerate() {
            assert_eq!(channel.index(), handles[0].index() + offset);
            assert!(self.channels.insert(channel.index(), (channel, value)).is_none());
        }
    }

    fn release(&mut self) -> Option<()> {
        let channel = self.any_channel()?;
        self.blender.release(channel).unwrap();
        self.channels.remove(&channel.index());
        self.dead_channels.push(channel);
        self.forget(|_, input| input.place == channel.index());
        Some(())
    }

    fn forget(&mut self, gone: impl Fn(usize, &NaiveInput<K::Value>) -> bool) {
        self.inputs.retain(|&key, input| {
            self.dead_inputs.extend(gone(key, input).then_some(input.handle));
            !gone(key, input)
        });
    }

    fn note(&mut self, handle: Input, channel: Channel, term: Term<K::Value>) {
        self.inputs
            .insert(self.added, NaiveInput { handle, place: channel.index(), level: 0, term });
        self.added += 1;
    }

    fn add(&mut self) -> Option<()> {
        let (channel, rng) = (self.any_channel()?, &mut self.rng);
        let term = (pick(rng, K::MODES), K::value(rng, AWKWARD), weight(rng, AWKWARD));
        let handle = self.blender.add(term.0, channel, term.1, term.2).unwrap();
        self.note(handle, channel, term);
        Some(())
    }

    fn add_track(&mut self) -> Option<()> {
        let (first, length) = (self.any_channel()?.index(), self.rng.usize(1..40));
        let channels: Vec<Channel> = if self.rng.u8(..4) == 0 {
            (0..length).filter_map(|_| self.any_channel()).collect()
        } else {
            self.channels.range(first..).take(length).map(|(_, entry)| entry.0).collect()
        };
        let mode = pick(&mut self.rng, K::MODES);
        let values = K::values(&mut self.rng, channels.len(), AWKWARD);
        let weights: Vec<f32> = channels.iter().map(|_| weight(&mut self.rng, AWKWARD)).collect();
        let track =
            self.blender.add_track(mode, &channels, &values, Weights::PerInput(&weights)).unwrap();
        self.tracks.push((track, self.added..self.added + channels.len()));
        for (index, &channel) in channels.iter().enumerate() {
            let handle = self.blender.track_input(track, index).unwrap();
            self.note(handle, channel, (mode, values[index], weights[index]));
        }
        Some(())
    }

    fn set(&mut self) -> Option<()> {
        let (channel, value) = (self.any_channel()?, K::value(&mut self.rng, AWKWARD));
        self.blender.set_initial(channel, value).unwrap();
        self.channels.insert(channel.index(), (channel, value));
        let key = self.any_input()?;
        let input = self.inputs.get_mut(&key)?;
        if self.rng.bool() {
            input.term.1 = K::value(&mut self.rng, AWKWARD);
            self.blender.set_value(input.handle, input.term.1).unwrap();
        } else {
            input.term.2 = weight(&mut self.rng, AWKWARD);
            self.blender.set_weight(input.handle, input.term.2).unwrap();
        }
        Some(())
    }

    fn set_track(&mut self) -> Option<()> {
        let ((track, keys), rng) = (self.any_track()?, &mut self.rng);
        let values = K::values(rng, keys.len(), AWKWARD);
        let mut weights: Vec<f32> = keys.clone().map(|_| weight(rng, AWKWARD)).collect();
        self.blender.set_track_values(track, &values).unwrap();
        if rng.bool() {
            self.blender.set_track_weights(track, Weights::PerInput(&weights)).unwrap();
        } else {
            weights.fill(weight(rng, AWKWARD));
            self.blender.set_track_weights(track, Weights::Uniform(weights[0])).unwrap();
        }
        for (key, input) in self.inputs.range_mut(keys.clone()) {
            (input.term.1, input.term.2) = (values[key - keys.start], weights[key - keys.start]);
        }
        Some(())
    }

    fn write_tracks(&mut self) -> Option<()> {
        let picked: Vec<_> = (0..self.rng.usize(..12)).filter_map(|_| self.any_track()).collect();
        let (tracks, keys): (Vec<_>, Vec<_>) = picked.into_iter().unzip();
        let keys: Vec<usize> = keys.into_iter().flatten().collect();
        let values = K::values(&mut self.rng, keys.len(), AWKWARD);
        self.blender.write_tracks(&tracks, &values).unwrap();
        for (key, value) in keys.into_iter().zip(values) {
            self.inputs.entry(key).and_modify(|input| input.term.1 = value);
        }
        Some(())
    }

    fn write_column(&mut self) -> Option<()> {
        let (mode, rng) = (pick(&mut self.rng, K::MODES), &mut self.rng);
        let terms =
            self.inputs.values_mut().map(|input| &mut input.term).filter(|term| term.0 == mode);
        let renew = |term: &mut Term<K::Value>| {
            (term.1, term.2) = (K::value(rng, AWKWARD), weight(rng, AWKWARD));
            (term.1, term.2)
        };
        let (values, weights): (Vec<_>, Vec<_>) = terms.map(renew).unzip();
        self.blender.write_column(mode, &values).unwrap();
        self.blender.write_column_weights(mode, Weights::PerInput(&weights)).unwrap();
        Some(())
    }

    fn set_level(&mut self) -> Option<()> {
        let level = pick(&mut self.rng, LEVELS);
        let keys = if self.rng.bool() {
            let (track, keys) = self.any_track()?;
            self.blender.set_level(track, level).unwrap();
            keys
        } else {
            let key = self.any_input()?;
            self.blender.set_level(self.inputs[&key].handle, level).unwrap();
            key..key + 1
        };
        self.inputs.range_mut(keys).for_each(|(_, input)| input.level = level);
        Some(())
    }

    fn take_snapshot(&mut self) {
        let mut blender = self.blender.clone();
        if self.snapshots.len() == 3 {
            blender = self.snapshots.remove(0).blender;
            blender.clone_from(&self.blender);
        }
        let (channels, inputs) = (self.channels.clone(), self.inputs.clone());
        self.snapshots.push(Snapshot { blender, channels, inputs, tracks: self.tracks.clone() });
    }

    /// Undoes or redoes. Every handle that the snapshot lacks is dead from then on.
    fn restore_snapshot(&mut self) -> Option<()> {
        let snapshot = self.rng.choice(&self.snapshots)?;
        if self.rng.bool() {
            self.blender.clone_from(&snapshot.blender);
        } else {
            self.blender = snapshot.blender.clone();
        }
        let live: HashSet<_> = snapshot.inputs.values().map(|input| input.handle).collect();
        self.dead_inputs.extend(self.inputs.values().map(|input| input.handle));
        self.dead_inputs.retain(|input| !live.contains(input));
        let live: HashSet<_> = snapshot.channels.values().map(|entry| entry.0).collect();
        self.dead_channels.extend(self.channels.values().map(|entry| entry.0));
        self.dead_channels.retain(|channel| !live.contains(channel));
        (self.channels, self.inputs) = (snapshot.channels.clone(), snapshot.inputs.clone());
        self.tracks = snapshot.tracks.clone();
        Some(())
    }

    fn remove(&mut self) -> Option<()> {
        let key = self.any_input()?;
        let handle = self.inputs.remove(&key)?.handle;
        self.blender.remove(handle).unwrap();
        self.dead_inputs.push(handle);
        Some(())
    }

    fn remove_track(&mut self) -> Option<()> {
        let (track, keys) = self.any_track()?;
        self.blender.remove_track(track).unwrap();
        self.forget(|key, _| keys.contains(&key));
        Some(())
    }

    fn use_dead_handles(&mut self) -> Option<()> {
        let input = *self.rng.choice(&self.dead_inputs)?;
        assert_stale(self.blender.set_weight(input, 1.0), "input");
        assert_stale(self.blender.remove(input), "input");
        let channel = *self.rng.choice(&self.dead_channels)?;
        assert_stale(self.blender.add(Mode::Override, channel, Zeroable::zeroed(), 1.0), "channel");
        assert_stale(self.blender.release(channel), "channel");
        Some(())
    }

    fn compare(&mut self) {
        let (blender, threshold) = (&mut self.blender, self.rng.choice([1.0, 0.1]).unwrap());
        blender.set_threshold(threshold).unwrap();
        assert_eq!(blender.input_count(), self.inputs.len());
        let mut initial = vec![Zeroable::zeroed(); blender.channel_count()];
        for (&place, &(channel, value)) in &self.channels {
            assert_same_bits::<K>(&[blender.initial(channel).unwrap()], &[value], "initial");
            initial[place] = value;
        }
        let mut acc = Accumulator::<K>::new(initial.len()).unwrap();
        acc.set_threshold(threshold).unwrap();
        for &NaiveInput { handle, level, term, .. } in self.inputs.values() {
            assert_same_bits::<K>(&[blender.value(handle).unwrap()], &[term.1], "value");
            assert_eq!(blender.weight(handle).map(f32::to_bits), Ok(term.2.to_bits()));
            assert_eq!(blender.level(handle), Ok(level));
        }
        for &level in LEVELS {
            blender
                .set_level_weight(level, pick(&mut self.rng, &[1.0, 1.0, 1.0, 0.0, 0.3, 0.75]))
                .unwrap();
        }
        let mut expected = as_results::<K>(&initial);
        for level in self.inputs.values().map(|input| input.level).collect::<BTreeSet<_>>() {
            let (below, mut terms) = (expected.clone(), vec![Vec::new(); expected.len()]);
            for input in self.inputs.values().filter(|input| input.level == level) {
                let (mode, value, weight) = input.term;
                acc.add(mode, &[input.place as u16], &[value], Weights::Uniform(weight)).unwrap();
                terms[input.place].push(input.term);
            }
            acc.combine_in_place(&mut expected).unwrap();
            for ((&result, &initial), terms) in expected.iter().zip(&below).zip(terms) {
                let verdict = K::agrees(result, initial, &terms, threshold.into());
                assert!(verdict != Some(false), "{result:?} from {initial:?} and {terms:?}");
            }
            let weight = blender.level_weight(level);
            if weight < 1.0 {
                for (place, (result, below)) in (0..).zip(expected.iter().zip(&below)) {
                    if bytes_of(result) != bytes_of(below) {
                        acc.add(Mode::Override, &[place], &[*result], Weights::Uniform(weight))
                            .unwrap();
                    }
                }
                acc.combine(&below, &mut expected).unwrap();
            }
        }
        assert_same_bits::<K>(&results(blender), &expected, "beside an accumulator");
    }

    /// One edit. `growth` in 16 of those that change the size make it larger. With `tool` it may
    /// also be a change of level, a bulk write, or a snapshot taken or restored.
    fn step(&mut self, growth: u8, tool: bool) {
        let grow = self.rng.u8(..16) < growth;
        match (self.rng.u8(..if tool { 20 } else { 16 }), grow) {
            (0, true) if self.channels.len() < 100 => {
                self.allocate();
                Some(())
            }
            (0..=2, false) => self.release(),
            (0..=5, true) => self.add(),
            (3..=5, false) => self.remove(),
            (6..=8, true) if self.inputs.len() < 500 => self.add_track(),
            (6..=8, _) => self.remove_track(),
            (9..=11, _) => self.set(),
            (12..=14, _) => self.set_track(),
            (16..=17, _) => self.set_level(),
            (18, _) if self.rng.u8(..4) == 0 => self.write_column(),
            (18, _) => self.write_tracks(),
            (19, _) if self.rng.u8(..6) == 0 => self.restore_snapshot(),
            (19, _) if self.rng.u8(..3) == 0 => {
                self.take_snapshot();
                Some(())
            }
            _ => self.use_dead_handles(),
        };
    }
}

fn random_edits_match_a_naive_blender<K: Tested>() {
    edit_at_random::<K>(false);
}

fn so_do_levels_bulk_writes_and_snapshots<K: Tested>() {
    edit_at_random::<K>(true);
}

fn edit_at_random<K: Tested>(tool: bool) {
    for (seed, backend) in (0..).zip(Backend::available()) {
        let mut twins = Twins::<K> {
            blender: Blender::new(),
            rng: Rng::with_seed(seed),
            channels: BTreeMap::new(),
            inputs: BTreeMap::new(),
            added: 0,
            tracks: Vec::new(),
            dead_channels: Vec::new(),
            dead_inputs: Vec::new(),
            snapshots: Vec::new(),
        };
        twins.blender.set_backend(backend).unwrap();
        // Long spells without compacting, or evaluating, let the blender close holes by itself.
        let spells = [(15, 30, 400), (8, 40, 0), (12, 0, 0), (2, 10, 50), (13, 30, 0), (0, 20, 0)];
        for (growth, evaluate_every, compact_every) in spells {
            for _ in 0..900 {
                twins.step(growth, tool);
                if twins.rng.choice(0..compact_every) == Some(0) {
                    twins.blender.compact();
                    let end = twins.channels.keys().next_back().map_or(0, |last| last + 1);
                    assert_eq!(twins.blender.channel_count(), end);
                }
                if twins.rng.choice(0..evaluate_every) == Some(0) {
                    twins.compare();
                }
            }
            twins.compare();
        }
        assert!(twins.dead_inputs.len() > 2000 && twins.dead_channels.len() > 100);
    }
}

for_every_kind!(random_edits_match_a_naive_blender, so_do_levels_bulk_writes_and_snapshots);
