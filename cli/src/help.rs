//! The text that follows the options in `--help`.

pub const EXAMPLES: &str = "\
Examples:
  blendlane
  blendlane info walk.bvh
  blendlane blend walk.bvh,weight=0.7 run.bvh,weight=0.3 -o mix.bvh
  blendlane blend builtin:walk builtin:run --sync --seconds 4 --preview jog.gif
  blendlane pack walk.bvh run.bvh punch.bvh,once -o hero.blendlane

`blendlane blend --help` lists what a clip can be given.";

pub const CLIP_HELP: &str = "\
A CLIP is PATH[,KEY[=VALUE]]... The path is a BVH, glTF, GLB, CSV or pack file,
or builtin:walk or builtin:run. The keys:
  weight=W, weight=A..B  How much it counts (1); A..B ramps over the output
  mode=MODE              absolute (the default), relative, override or additive
  frames=A..B            From 0, both included; either may be left out
  take=NAME              A glTF animation or a pack's clip, by name or index (the first)
  rate=FPS               For glTF, and CSV without times (30)
  mask=JOINT             Only this joint and all below it; may be repeated
  mirror                 Swap left and right
  once                   Play once at its own speed, then hold; never loop or sync
  open-loop              Its last frame does not repeat its first
  keep-turn              Do not straighten a loop that turns by under 5 degrees
  events=FILE            For --sync. CSV: time,subject[,mirror subject]

Examples:
  Mix a walk and a run, and save the result for Blender:
    blendlane blend walk.bvh,weight=0.7 run.bvh,weight=0.3 -o mix.bvh
  Speed up from a walk to a run with the feet in step, and look at it:
    blendlane blend builtin:walk,weight=1..0 builtin:run,weight=0..1 \\
        --sync --seconds 5 --preview ramp.gif
  Punch with the other arm while walking:
    blendlane blend walk.bvh punch.bvh,mode=override,mask=Spine,mirror -o both.bvh
  Follow two joints of a glTF take through model space:
    blendlane blend Fox.glb,take=Run --space model --joints b_Head_05 --time";

pub const PACK_HELP: &str = "\
A CLIP is PATH[,KEY[=VALUE]]..., with the keys of `blend` but for weight and
mode. A file with several takes gives them all, unless it has take=NAME.
Each clip is made a loop, with its root motion taken out and its footfalls
found, unless it has `once`. With `once,root-motion` it plays once but has its
root motion taken out, as a dodge needs. It is named for its take or else its
file, unless it has name=NAME.

Examples:
  blendlane pack Fox.glb -o fox.blendlane
  blendlane pack walk.bvh,frames=80..213 punch.bvh,once,name=jab -o hero.blendlane
  blendlane blend hero.blendlane,take=walk --seconds 5 --preview walk.gif";
