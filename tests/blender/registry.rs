//! The host's list of blender kinds.

use std::any::TypeId;

use blendlane::blender::{KindId, Registry};
use blendlane::pose::Transform;
use blendlane::{Angle, Blender, Discrete, Error, Kind, Mode, Rotation, Weights};

use crate::common::assert_refused;

struct Rig;

#[test]
fn built_in_kinds_have_fixed_ids_that_their_blenders_carry() {
    fn built_in<K: Kind>(number: u8, name: &str) {
        let (registry, id) = (Registry::new(), KindId::new(number));
        assert_eq!((registry.id_of::<K>(), Blender::<K>::new().kind()), (Some(id), id));
        let kind = registry.get(id).unwrap();
        assert_eq!((kind.id(), kind.name(), kind.priority()), (id, name, 0));
        assert_eq!(kind.type_id(), TypeId::of::<K>());
    }
    built_in::<f32>(0, "f32");
    built_in::<f64>(1, "f64");
    built_in::<i32>(2, "i32");
    built_in::<Rotation>(3, "rotation");
    built_in::<Angle>(4, "angle");
    built_in::<Discrete>(5, "discrete");
    built_in::<Transform>(6, "transform");
}

#[test]
fn a_hosts_own_kind_tags_channels_and_inputs() {
    let mut registry = Registry::new();
    assert_eq!(registry.id_of::<Rig>(), None);
    let rig = registry.register::<Rig>("rig").unwrap();
    assert_eq!((rig.get(), registry.id_of::<Rig>()), (32, Some(rig)));
    assert_eq!(Registry::new().id_of::<Rig>(), None);

    let mut blender = Blender::<f32>::with_kind(rig);
    let channels = blender.allocate_many(&[0.0; 2]).unwrap();
    let track =
        blender.add_track(Mode::Absolute, &channels, &[0.0; 2], Weights::Uniform(1.0)).unwrap();
    let input = blender.track_input(track, 1).unwrap();
    assert_eq!([channels[1].kind(), track.kind(), input.kind()], [rig; 3]);
}

#[test]
fn the_highest_priority_wins_and_a_tie_goes_to_the_lowest_id() {
    let mut registry = Registry::new();
    let [a, b, c, unknown] = [0, 1, 2, 200].map(KindId::new);
    assert_eq!([registry.select([c, b]), registry.select([b, c])], [Some(b); 2]);
    registry.set_priority(a, -1).unwrap();
    assert_eq!([registry.select([a, c]), registry.select([unknown, a])], [Some(c), Some(a)]);
    registry.set_priority(c, 1).unwrap();
    assert_eq!(registry.select([a, c, b]), Some(c));
    assert_eq!([registry.select([]), registry.select([unknown])], [None; 2]);
}

#[test]
fn a_second_registration_or_an_unknown_id_changes_nothing() {
    let mut registry = Registry::new();
    assert_refused(
        registry.register::<Angle>("heading"),
        Error::AlreadyRegistered { name: "angle" },
        "this type is already registered as `angle`",
    );
    assert_refused(
        registry.set_priority(KindId::new(7), 1),
        Error::UnknownKind { id: 7 },
        "`id` is 7, but the registry has no such kind",
    );
    assert_eq!((registry.kinds(), registry.get(KindId::new(7))), (Registry::new().kinds(), None));
}

#[test]
fn no_id_is_given_twice() {
    /// Registers a type for each path through the list, which is two to the power of its length.
    macro_rules! register {
        ($registry:ident, $so_far:ty) => { vec![$registry.register::<$so_far>("many")] };
        ($registry:ident, $so_far:ty, $next:ty $(, $later:ty)*) => {
            [register!($registry, $so_far $(, $later)*), register!($registry, ($so_far, $next) $(, $later)*)].concat()
        };
    }
    let mut registry = Registry::new();
    let outcomes = register!(registry, Rig, u8, u16, u32, u64, i8, i16, i32, i64);
    assert_eq!(outcomes[..224], Vec::from_iter((32..=255).map(|id| Ok(KindId::new(id)))));
    let refusal = Error::TooMany { what: "registered kinds", count: 225, limit: 224 };
    assert_eq!(outcomes[224..], [Err(refusal); 32]);
    assert_eq!(registry.kinds().len(), 7 + 224);
}
