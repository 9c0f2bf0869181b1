//! A player on a real game character. It is here because the library's own tests cannot read glTF.

use blendlane::player::Rig;
use blendlane_import::{ClipRequest, ClipSet, Hints, MotionFile};

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn gaits_on_the_spot_are_measured_by_their_feet_and_not_by_ik_pivots() {
    let data = std::env::var("BLENDLANE_DATA").unwrap();
    let knight = MotionFile::open(format!("{data}/data/game/Knight.glb")).unwrap();
    let speeds = [("Idle", 0.0), ("Walking_A", 0.74), ("Walking_C", 0.57), ("Running_A", 4.29)];
    let takes = speeds.map(|(name, _)| ClipRequest::new(knight.take(name).unwrap()));
    let rig = Rig::new(ClipSet::new(&takes, &Hints::new()).unwrap().to_pack().unwrap());
    for (name, of_the_toes) in speeds {
        let [sideways, _, forward] = rig.velocity(name).unwrap();
        let miss = sideways.hypot(forward - of_the_toes);
        assert!(miss < 0.02 + 0.1 * of_the_toes, "{name}: {sideways}, {forward}");
    }
}
