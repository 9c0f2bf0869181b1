//! The managed tier: a blender, its channels and their inputs.

use std::marker::PhantomData;

use blendlane::blender::{Channel, Input, Track};
use blendlane::{Kind, Mode};

use crate::by_kind::{ByKind, Tier};
use crate::enums::{Backend, Weighting};
use crate::export::{Values, ValuesMut};
use crate::list_buffer::{ListBuffer, fill};
use crate::status::Status;

pub struct Blender(ByKind<Self>, ListBuffer);

impl Tier for Blender {
    type Of<K: Kind> = blendlane::Blender<K>;
}

/// The bits of a channel, an input or a track.
#[repr(C)]
pub struct Handle<T>([u64; 2], PhantomData<T>);

impl<T> Handle<T> {
    fn of(bits: [u64; 2]) -> Self {
        Self(bits, PhantomData)
    }
}

arguments! {
    <'call> |args, name, raw, count|
    (Channel): Handle<Channel> => Channel::from_bits(raw.0);
    (Input): Handle<Input> => Input::from_bits(raw.0);
    (Track): Handle<Track> => Track::from_bits(raw.0);
}

#[repr(C)]
pub struct BlenderInfo {
    pub channel_count: usize,
    pub column_counts: [usize; 4],
    pub has_work: bool,
}

#[repr(C)]
pub struct InputInfo {
    pub weight: f32,
    pub level: i32,
    pub level_weight: f32,
}

exports!(
    fn blender_create(kind: u32) -> Box<Blender> {
        Ok(Blender(new_by_kind!(kind, blendlane::Blender::new()), ListBuffer::default()).into())
    }

    fn blender_copy_from(blender: &mut Blender, source: &Blender) {
        by_same_kind!((&mut blender.0, &source.0), |blender, source| blender.clone_from(source));
        Ok(())
    }

    fn blender_set_threshold(blender: &mut Blender, threshold: f32) {
        by_kind!(&mut blender.0, |typed| Ok(typed.set_threshold(threshold)?))
    }

    fn blender_set_backend(blender: &mut Blender, backend: Backend) {
        by_kind!(&mut blender.0, |typed| Ok(typed.set_backend(backend.get())?))
    }

    fn blender_info(blender: &Blender) -> BlenderInfo {
        by_kind!(&blender.0, |typed| Ok(BlenderInfo {
            channel_count: typed.channel_count(),
            column_counts: std::array::from_fn(|mode| typed.column_len(Mode::ALL[mode])),
            has_work: typed.has_work(),
        }))
    }

    fn blender_evaluate(blender: &mut Blender, out @ channel_count: ValuesMut) {
        by_kind!(&mut blender.0, |typed| Ok(typed.evaluate(out.get()?)?))
    }

    fn blender_compact(blender: &mut Blender) {
        by_kind!(&mut blender.0, |typed| typed.compact());
        Ok(())
    }

    fn blender_allocate(
        blender: &mut Blender,
        initial @ &channel_count: Values,
        out @ channel_count: &mut [Handle<Channel>],
    ) {
        let made = by_kind!(&mut blender.0, |typed| typed.allocate_many(initial.get()?)?);
        out.iter_mut().zip(made).for_each(|(out, channel)| *out = Handle::of(channel.to_bits()));
        Ok(())
    }

    fn blender_release(blender: &mut Blender, channel: Channel) {
        by_kind!(&mut blender.0, |typed| Ok(typed.release(channel)?))
    }

    fn blender_channel_index(blender: &Blender, channel: Channel) -> usize {
        // Reading the initial value checks the handle.
        by_kind!(&blender.0, |typed| Ok(typed.initial(channel).map(|_| channel.index())?))
    }

    fn blender_initial(blender: &Blender, channel: Channel, out: ValuesMut) {
        by_kind!(&blender.0, |typed| out.get()?[0] = typed.initial(channel)?);
        Ok(())
    }

    fn blender_set_initial(blender: &mut Blender, channel: Channel, initial: Values) {
        by_kind!(&mut blender.0, |typed| Ok(typed.set_initial(channel, initial.get()?[0])?))
    }

    fn blender_add(
        blender: &mut Blender,
        mode: Mode,
        channel: Channel,
        value: Values,
        weight: f32,
    ) -> Handle<Input> {
        let input =
            by_kind!(&mut blender.0, |typed| typed.add(mode, channel, value.get()?[0], weight));
        Ok(Handle::of(input?.to_bits()))
    }

    fn blender_remove(blender: &mut Blender, input: Input) {
        by_kind!(&mut blender.0, |typed| Ok(typed.remove(input)?))
    }

    fn blender_input(blender: &Blender, input: Input, value: ValuesMut) -> InputInfo {
        by_kind!(&blender.0, |typed| {
            let (weight, level) = (typed.weight(input)?, typed.level(input)?);
            value.get()?[0] = typed.value(input)?;
            Ok(InputInfo { weight, level, level_weight: typed.level_weight(level) })
        })
    }

    fn blender_set_value(blender: &mut Blender, input: Input, value: Values) {
        by_kind!(&mut blender.0, |typed| Ok(typed.set_value(input, value.get()?[0])?))
    }

    fn blender_set_weight(blender: &mut Blender, input: Input, weight: f32) {
        by_kind!(&mut blender.0, |typed| Ok(typed.set_weight(input, weight)?))
    }

    fn blender_set_level(blender: &mut Blender, input: Input, level: i32) {
        by_kind!(&mut blender.0, |typed| Ok(typed.set_level(input, level)?))
    }

    fn blender_set_level_weight(blender: &mut Blender, level: i32, weight: f32) {
        by_kind!(&mut blender.0, |typed| Ok(typed.set_level_weight(level, weight)?))
    }

    fn blender_solve(blender: &Blender, input: Input, target: Values, out: ValuesMut) {
        match &blender.0 {
            ByKind::F32(typed) => out.get()?[0] = typed.solve(input, target.get()?[0])?,
            ByKind::F64(typed) => out.get()?[0] = typed.solve(input, target.get()?[0])?,
            ByKind::I32(typed) => out.get()?[0] = typed.solve(input, target.get()?[0])?,
            ByKind::Rotation(typed) => out.get()?[0] = typed.solve(input, target.get()?[0])?,
            ByKind::Angle(typed) => out.get()?[0] = typed.solve(input, target.get()?[0])?,
            ByKind::Transform(typed) => out.get()?[0] = typed.solve(input, target.get()?[0])?,
            ByKind::Discrete(_) => Err(Status::UNSUPPORTED.because("DISCRETE cannot be solved"))?,
        }
        Ok(())
    }

    fn blender_add_track(
        blender: &mut Blender,
        mode: Mode,
        channels @ &input_count: &[Handle<Channel>],
        values @ input_count: Values,
        weighting: Weighting,
        weights @ weight_count: &[f32],
    ) -> Handle<Track> {
        let channels: Vec<_> =
            channels.iter().map(|channel| Channel::from_bits(channel.0)).collect();
        by_kind!(&mut blender.0, |typed| {
            let track = typed.add_track(mode, &channels, values.get()?, weighting.of(weights)?)?;
            Ok(Handle::of(track.to_bits()))
        })
    }

    fn blender_remove_track(blender: &mut Blender, track: Track) {
        by_kind!(&mut blender.0, |typed| Ok(typed.remove_track(track)?))
    }

    fn blender_track_input(blender: &Blender, track: Track, index: usize) -> Handle<Input> {
        by_kind!(&blender.0, |typed| Ok(Handle::of(typed.track_input(track, index)?.to_bits())))
    }

    fn blender_set_track_values(blender: &mut Blender, track: Track, values @ input_count: Values) {
        by_kind!(&mut blender.0, |typed| Ok(typed.set_track_values(track, values.get()?)?))
    }

    fn blender_set_track_weights(
        blender: &mut Blender,
        track: Track,
        weighting: Weighting,
        weights @ weight_count: &[f32],
    ) {
        let weights = weighting.of(weights)?;
        by_kind!(&mut blender.0, |typed| Ok(typed.set_track_weights(track, weights)?))
    }

    fn blender_set_track_level(blender: &mut Blender, track: Track, level: i32) {
        by_kind!(&mut blender.0, |typed| Ok(typed.set_level(track, level)?))
    }

    fn blender_write_tracks(
        blender: &mut Blender,
        tracks @ track_count: &[Handle<Track>],
        values @ input_count: Values,
    ) {
        let places = blender.1.take(track_count)?;
        let tracks = fill(places, tracks, |_, track| Ok(Track::from_bits(track.0)))?;
        by_kind!(&mut blender.0, |typed| Ok(typed.write_tracks(tracks, values.get()?)?))
    }

    fn blender_write_column(blender: &mut Blender, mode: Mode, values @ input_count: Values) {
        by_kind!(&mut blender.0, |typed| Ok(typed.write_column(mode, values.get()?)?))
    }

    fn blender_write_column_weights(
        blender: &mut Blender,
        mode: Mode,
        weighting: Weighting,
        weights @ weight_count: &[f32],
    ) {
        let weights = weighting.of(weights)?;
        by_kind!(&mut blender.0, |typed| Ok(typed.write_column_weights(mode, weights)?))
    }
);
