//! The text that follows the options in `--help`.

pub const EXAMPLES: &str = "\
Examples:
  blendlane
  blendlane info walk.bvh
  blendlane blend walk.bvh,weight=0.7 run.bvh,weight=0.3 -o mix.bvh
  blendlane blend builtin:walk builtin:run --sync --seconds 4 --preview jog.gif
  blendlane pack walk.bvh run.bvh punch.bvh,once -o hero.blendlane

`blendlane blend --help` lists what a clip can be given.";

/// How each key of a clip is written, and what it means.
pub const KEYS: [(&str, &str); 15] = [
    ("weight=W, weight=A..B", "How much it counts (1); A..B ramps over the output"),
    ("mode=MODE", "absolute (the default), relative, override or additive"),
    ("frames=A..B", "From 0, both included; either may be left out"),
    ("take=NAME", "A glTF animation or a pack's clip, by name or index (the first)"),
    ("rate=FPS", "For glTF (its keys' own), and CSV without times (30)"),
    ("mask=JOINT", "Only this joint and all below it; may be repeated"),
    ("mirror", "Swap left and right"),
    ("once", "Play once at its own speed, then hold; never loop or sync"),
    ("loop", "Loop it even if it ends far from where it starts"),
    ("open-loop", "Its last frame does not repeat its first"),
    ("keep-turn", "Do not straighten a loop that turns by under 5 degrees"),
    ("facing=WAY", "authored keeps its axes; body turns it to face forward"),
    ("root-motion=PARTS", "Only these of x+y+z+turn move the figure, or none"),
    ("events=FILE", "For --sync. CSV: time,subject[,mirror subject]"),
    ("name=NAME", "What `pack` calls it (its take, or else its file)"),
];

pub fn blend_help() -> String {
    let keys = KEYS.map(|(form, meaning)| format!("  {form:23}{meaning}\n")).concat();
    format!(
        "\
A CLIP is PATH[,KEY[=VALUE]]... The path is a BVH, glTF, GLB, CSV or pack file,
or builtin:walk or builtin:run. The keys:
{keys}
Examples:
  Mix a walk and a run, and save the result for Blender:
    blendlane blend walk.bvh,weight=0.7 run.bvh,weight=0.3 -o mix.bvh
  Speed up from a walk to a run with the feet in step, and look at it:
    blendlane blend builtin:walk,weight=1..0 builtin:run,weight=0..1 \\
        --sync --seconds 5 --preview ramp.gif
  Punch with the other arm while walking:
    blendlane blend walk.bvh punch.bvh,mode=override,mask=Spine,mirror -o both.bvh
  Follow two joints of a glTF take through model space:
    blendlane blend Fox.glb,take=Run --space model --joints b_Head_05 --time"
    )
}

pub const PACK_HELP: &str = "\
A CLIP is PATH[,KEY[=VALUE]]..., with the keys of `blend` but for weight; the
only mode is additive. A file with several takes gives them all, unless it has
take=NAME. A clip that ends much as it starts is made a loop, with its root
motion taken out and its footfalls found. Any other plays once, unchanged.
`loop` and `once` overrule that, and `root-motion` takes any clip's travel out.

The table gives each clip's speed in units a second, its memory, and the
farthest that any joint is from where the source's keys put it.

Examples:
  blendlane pack Fox.glb -o fox.blendlane
  blendlane pack --skeleton hero.glb idle.glb run.glb -o hero.blendlane
  blendlane pack walk.bvh,frames=80..213 punch.bvh,once,name=jab -o hero.blendlane
  blendlane blend hero.blendlane,take=walk --seconds 5 --preview walk.gif";
