//! The bytes of a saved player. `docs/player-format.md` gives the layout.

use alloc::vec::Vec;

use super::commands::{MOST_SECONDS, MOST_SPEED, Player, check_owner, check_seconds, check_size};
use super::events::{Edge, OpenSpan};
use super::handles::{Cue, Playback, Voice};
use super::rig::Rig;
use super::slot::{Setting, SlotState, Steering};
use super::stage::Stage;
use crate::pack::bytes::{Cursor, Stored, put_all, put_text};
use crate::pose::{Offsets, Pose, Transform};
use crate::{Error, RestoreFault};

const MAGIC: [u8; 8] = *b"\x89BLPL\r\n\x1a";
const VERSION: u32 = 1;
/// A blend space's own clock is never wrapped.
const LATEST: f64 = MOST_SECONDS * MOST_SECONDS;
const PLAYBACKS: [Playback; 4] =
    [Playback::Loop, Playback::Once, Playback::Hold, Playback::PingPong];
const CUES: [Cue; 3] = [Cue::Begun, Cue::AtDefault, Cue::AtTime];

impl Stage {
    /// A player's whole state, for a saved game or another machine. The bytes are the same on every
    /// platform, and later releases will read them.
    pub fn save(&self, player: &Player) -> Result<Vec<u8>, Error> {
        check_owner("player", player.owner, self.rig.owner)?;
        let mut bytes = Vec::from(MAGIC);
        let out = &mut bytes;
        [VERSION, fingerprint(&self.rig)].put(out);
        u8::from(player.has_stepped).put(out);
        player.slots.iter().for_each(|state| write_slot(&self.rig, state, out));
        (player.open.len() as u32).put(out);
        for open in &player.open {
            [open.slot as u32, open.clip as u32, open.span].put(out);
        }
        write_offsets(&player.poses, out, |pose: &Pose, out| {
            pose.iter().for_each(|joint| bytemuck::cast::<_, [f32; 10]>(joint).put(out));
        });
        write_offsets(&player.numbers, out, |values: &Vec<f32>, out| put_all(values, out));
        crc32fast::hash(out).put(out);
        Ok(bytes)
    }

    /// The player that [`save`](Self::save) wrote, which plays on with the same bits.
    ///
    /// # Errors
    /// [`Error::CannotRestore`] if the bytes are damaged or of a later version, or were saved with
    /// another pack or with other slots, blend spaces or events.
    pub fn restore(&self, bytes: &[u8]) -> Result<Player, Error> {
        read(&self.rig, bytes).map_err(|fault| Error::CannotRestore { fault })
    }
}

/// All that gives meaning to the numbers of a saved player. The keys are left out, so that a pack
/// may be made again with another tolerance or by a later release.
fn fingerprint(rig: &Rig) -> u32 {
    let out = &mut Vec::new();
    let skeleton = rig.skeleton();
    skeleton.names().iter().chain(skeleton.curve_names()).for_each(|name| put_text(name, out));
    for (clip, facts) in rig.pack.clips().iter().zip(&rig.clips) {
        put_text(clip.name(), out);
        facts.duration.put(out);
        facts.markers().for_each(|marker| marker.hash.put(out));
    }
    for space in &rig.spaces {
        (space.members.len() as u32).put(out);
        space.members.iter().for_each(|member| (member.clip as u32).put(out));
    }
    for slot in &rig.slots {
        (slot.mode as u8).put(out);
        put_all(&slot.reach, out);
    }
    crc32fast::hash(out)
}

fn write_slot(rig: &Rig, state: &SlotState, out: &mut Vec<u8>) {
    write_setting(&state.now, out);
    u8::from(state.next.is_some()).put(out);
    if let Some((next, fade)) = &state.next {
        write_setting(next, out);
        fade.put(out);
    }
    [state.steering.position, state.steering.target].put(out);
    state.steering.seconds_left.put(out);
    if state.now.base.is_some_and(|base| rig.space(&base).is_some()) {
        let group = state.group.to_bytes();
        (group.len() as u32).put(out);
        out.extend(group);
    }
}

fn write_setting(setting: &Setting, out: &mut Vec<u8>) {
    for voice in [setting.base, setting.shot] {
        u8::from(voice.is_some()).put(out);
        if let Some(Voice { motion, playback, speed, time, cue }) = voice {
            (motion as u32).put(out);
            [playback as u8, cue as u8].put(out);
            [speed, time].put(out);
        }
    }
    setting.weight.put(out);
    setting.shot_fade.put(out);
}

fn write_offsets<V: Clone + AsMut<[f32]>>(
    fade: &Offsets<V>,
    out: &mut Vec<u8>,
    write: fn(&V, &mut Vec<u8>),
) {
    u8::from(fade.is_running()).put(out);
    if fade.is_running() {
        fade.elapsed.put(out);
        put_all(&fade.durations[..fade.count], out);
        fade.offset.iter().for_each(|part| write(part, out));
    }
}

fn read(rig: &Rig, bytes: &[u8]) -> Result<Player, RestoreFault> {
    let damaged = |part| RestoreFault::Damaged { part };
    let after_magic = bytes.strip_prefix(&MAGIC).ok_or(RestoreFault::WrongKind)?;
    match after_magic.first_chunk().map(|&version| u32::from_le_bytes(version)) {
        Some(VERSION) => {}
        None | Some(0) => return Err(damaged("the version")),
        Some(version) => return Err(RestoreFault::LaterVersion { version }),
    }
    let (contents, checksum) = bytes.split_at(bytes.len() - 4);
    if contents.len() < MAGIC.len() + 8 || crc32fast::hash(contents) != u32::get(checksum) {
        return Err(damaged("the checksum"));
    }
    let input = &mut Cursor { bytes: contents, offset: MAGIC.len() + 4 };
    if input.one::<u32>() != Ok(fingerprint(rig)) {
        return Err(RestoreFault::OtherRig);
    }
    let mut player = Player::new(rig);
    player.has_stepped = input.flag().map_err(|_| damaged("a flag"))?;
    for state in &mut player.slots {
        read_slot(rig, input, state).ok_or(damaged("a slot"))?;
    }
    read_spans(rig, input, &mut player.open).ok_or(damaged("an event"))?;
    let pose = |floats: &[f32]| Pose::from_transforms(bytemuck::cast_slice(floats));
    read_offsets(input, &mut player.poses, size_of::<Transform>() / 4, pose)
        .ok_or(damaged("a fade"))?;
    read_offsets(input, &mut player.numbers, 1, <[f32]>::to_vec).ok_or(damaged("a fade"))?;
    if input.offset == contents.len() { Ok(player) } else { Err(damaged("the length")) }
}

fn read_slot(rig: &Rig, input: &mut Cursor, state: &mut SlotState) -> Option<()> {
    state.now = read_setting(rig, input)?;
    let voices = [state.now.base, state.now.shot];
    voices.iter().flatten().all(|voice| voice.cue == Cue::Begun).then_some(())?;
    if input.flag().ok()? {
        state.next = Some((read_setting(rig, input)?, read_seconds(input)?));
    }
    let [position, target]: [[f32; 3]; 2] = input.one().ok()?;
    position.iter().chain(&target).all(|coordinate| coordinate.is_finite()).then_some(())?;
    state.steering = Steering { position, target, seconds_left: read_seconds(input)? };
    // A base that has begun keeps the slot's group, which must therefore be its own.
    let kept = state.next.and_then(|(next, _)| next.base).filter(|base| base.cue == Cue::Begun);
    kept.is_none_or(|kept| state.now.base.is_some_and(|base| base.motion == kept.motion))
        .then_some(())?;
    if let Some(space) = state.now.base.and_then(|base| rig.space(&base)) {
        let length = input.count().ok()?;
        state.group.clone_from(&space.group);
        state.group.restore(&input.many::<u8>(length).ok()?).ok()?;
    }
    state.settle(rig).ok()
}

fn read_setting(rig: &Rig, input: &mut Cursor) -> Option<Setting> {
    let mut voices = [None; 2];
    for (voice, is_shot) in voices.iter_mut().zip([false, true]) {
        if input.flag().ok()? {
            let (motion, [playback, cue]): (_, [u8; 2]) = (input.count().ok()?, input.one().ok()?);
            let (playback, cue) =
                (*PLAYBACKS.get(usize::from(playback))?, *CUES.get(usize::from(cue))?);
            let [speed, time] = input.one().ok()?;
            check_size("speed", speed, MOST_SPEED).ok()?;
            let is_space = (rig.clips.len()..rig.clips.len() + rig.spaces.len()).contains(&motion);
            let is_playable = match rig.clips.get(motion) {
                _ if cue != Cue::Begun && check_size("time", time, MOST_SECONDS).is_err() => false,
                Some(clip) => {
                    let end = clip.timeline(playback).map_or(0.0, |own| own.track.duration());
                    cue != Cue::Begun || (0.0..=end).contains(&time)
                }
                None => is_space && playback == Playback::Loop && time.abs() <= LATEST,
            };
            (is_playable && is_shot == (playback == Playback::Once)).then_some(())?;
            *voice = Some(Voice { motion, playback, speed, time, cue });
        }
    }
    let weight = input.one().ok().filter(|weight: &f32| weight.is_finite())?;
    Some(Setting { base: voices[0], shot: voices[1], weight, shot_fade: read_seconds(input)? })
}

fn read_seconds(input: &mut Cursor) -> Option<f64> {
    input.one().ok().filter(|&seconds| check_seconds("seconds", seconds).is_ok())
}

fn read_spans(rig: &Rig, input: &mut Cursor, open: &mut Vec<OpenSpan>) -> Option<()> {
    for _ in 0..input.count().ok()? {
        let [slot, clip, span]: [u32; 3] = input.one().ok()?;
        let (slot, clip) = (slot as usize, clip as usize);
        let hash = rig.clips.get(clip)?.markers().find(|own| own.edge == Edge::First(span))?.hash;
        let span = OpenSpan { slot, clip, span, hash };
        (slot < rig.slots.len() && !open.contains(&span)).then(|| open.push(span))?;
    }
    Some(())
}

/// Reads offsets of `width` floats for each item, if a switch is fading.
fn read_offsets<V: Clone + AsMut<[f32]>>(
    input: &mut Cursor,
    fade: &mut Offsets<V>,
    width: usize,
    from_floats: fn(&[f32]) -> V,
) -> Option<()> {
    if input.flag().ok()? {
        let (elapsed, durations) = (read_seconds(input)?, input.many::<f32>(fade.count).ok()?);
        let floats = input.many::<f32>(2 * fade.count * width).ok()?;
        let are_times = durations.iter().all(|&own| check_seconds("fade", own.into()).is_ok());
        (are_times && floats.iter().all(|float| float.is_finite())).then_some(())?;
        fade.offset = <[_; 2]>::from(floats.split_at(floats.len() / 2)).map(from_floats);
        fade.durations[..fade.count].copy_from_slice(&durations);
        fade.resume(elapsed);
    }
    Some(())
}
