//! The command line.

use std::path::PathBuf;

use anyhow::ensure;
use blendlane::csv::{Space, Style};
use blendlane::pose::Axis;
use blendlane::{Backend, Mode};
use blendlane_import::Hints;
use clap::builder::{
    OsStringValueParser, PathBufValueParser, PossibleValuesParser, TypedValueParser,
};
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::clip_spec::{ClipSpec, flag_advice};
use crate::destination::extension;
use crate::help::{EXAMPLES, PACK_HELP, blend_help};
use crate::values::{named, not_negative, rate, threshold};

/// A name with no extension, such as a device's, gets CSV too.
const OUTPUT_RULE: &str =
    "must end in .csv or .bvh; `--preview` draws pictures, and `pack` makes packs";

/// Blends, inspects and previews BVH, glTF and CSV motion files. With no command, runs the demo.
#[derive(Parser)]
#[command(name = "blendlane", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Blend clips into pose CSV, BVH or a picture
    #[command(after_help = blend_help())]
    Blend(BlendArgs),
    /// Prepare clips, and save them as one file for a game
    #[command(after_help = PACK_HELP)]
    Pack(PackArgs),
    /// List a file's joints, curves, takes, frames and rate
    Info {
        /// A BVH, glTF, GLB, CSV or pack file, with `,take=NAME` or `,rate=FPS` if wanted
        #[arg(value_name = "FILE", value_parser = clip())]
        clip: ClipSpec,
    },
    /// Blend a crowd on each back end, and time it
    Demo {
        /// The clips that the crowd plays [default: builtin:walk builtin:run]
        #[arg(value_name = "CLIP", value_parser = clip())]
        clips: Vec<ClipSpec>,
    },
}

#[derive(Args)]
pub struct BlendArgs {
    /// The clips to blend. The first gives the skeleton
    #[arg(value_name = "CLIP", required = true, value_parser = clip())]
    pub clips: Vec<ClipSpec>,
    /// Write a .csv or .bvh file, not CSV on standard output
    #[arg(short, long, value_name = "FILE", value_parser = file(&["csv", "bvh", ""], OUTPUT_RULE))]
    pub output: Option<PathBuf>,
    /// Also draw the result, as an animated .gif or a .png strip of frames
    #[arg(long, value_name = "FILE", value_parser = file(&["gif", "png"], "must end in .gif or .png"))]
    pub preview: Option<PathBuf>,
    #[command(flatten)]
    pub play: PlayArgs,
    #[command(flatten)]
    pub csv: CsvArgs,
}

#[derive(Args)]
pub struct PackArgs {
    /// The clips to pack. The first gives the skeleton
    #[arg(value_name = "CLIP", required = true, value_parser = packed_clip())]
    pub clips: Vec<ClipSpec>,
    /// The .blendlane file to write
    #[arg(short, long, value_name = "FILE", value_parser = file(&["blendlane"], "must end in .blendlane"))]
    pub output: PathBuf,
    /// Take the skeleton and skins from this model, and not from the first clip
    #[arg(long, value_name = "FILE")]
    pub skeleton: Option<PathBuf>,
    /// How far compression may move a joint, in the skeleton's units [default: 1/10,000 of its size]
    #[arg(long, value_name = "D", value_parser = not_negative::<f32>, allow_negative_numbers = true)]
    pub tolerance: Option<f32>,
    #[command(flatten)]
    pub figure: FigureArgs,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Blending")]
pub struct PlayArgs {
    /// Rows a second [default: the fastest clip's rate]
    #[arg(long, value_name = "N", value_parser = rate, allow_negative_numbers = true)]
    pub fps: Option<f64>,
    /// Loop the clips for this long [default: play the shortest once]
    #[arg(long, value_name = "S", value_parser = not_negative::<f64>, allow_negative_numbers = true)]
    pub seconds: Option<f64>,
    /// Loop the clips in step, by their events or else their footfalls
    #[arg(long)]
    pub sync: bool,
    /// How the root moves over the ground [default: travel if clips loop, else plain]
    #[arg(long, value_name = "MODE")]
    pub root: Option<RootMode>,
    /// Below this total weight, the rest pose makes up the difference [default: 1]
    #[arg(long, value_name = "T", value_parser = threshold, allow_negative_numbers = true)]
    pub threshold: Option<f32>,
    /// The instructions to blend with; all give the same bits [default: the fastest]
    #[arg(long, value_name = "NAME", value_parser = choice(Backend::ALL.iter().map(|b| b.name()), Backend::ALL))]
    pub backend: Option<Backend>,
    #[command(flatten)]
    pub figure: FigureArgs,
}

#[derive(Args, Default)]
#[command(next_help_heading = "The figure (guessed unless given)")]
pub struct FigureArgs {
    /// The axis that points up
    #[arg(long, value_name = "AXIS", ignore_case = true, value_parser = choice(["x", "y", "z"], &[Axis::X, Axis::Y, Axis::Z]))]
    up: Option<Axis>,
    /// The joint that carries the figure over the ground
    #[arg(long, value_name = "JOINT")]
    root_joint: Option<String>,
    /// Two joints that mirror each other, or the parts of their names that differ (FL_=FR_);
    /// may be repeated
    #[arg(long, value_name = "LEFT=RIGHT", value_parser = pair)]
    pair: Vec<(String, String)>,
}

#[derive(Args)]
#[command(next_help_heading = "CSV output")]
pub struct CsvArgs {
    /// Each joint relative to its parent, or to the model
    #[arg(long, default_value = "local", value_parser = choice(["local", "model"], &[Space::Local, Space::Model]))]
    pub space: Space,
    /// Write only these joints
    #[arg(long, value_name = "A,B")]
    pub joints: Vec<String>,
    /// Column names and number format
    #[arg(long, default_value = "default", value_parser = choice(["default", "o3de"], &[Style::Default, Style::O3de]))]
    pub style: Style,
    /// Add a Time column, in seconds
    #[arg(long)]
    pub time: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum RootMode {
    Plain,
    Travel,
    InPlace,
}

/// Reads the command line. Exits with 2 on bad usage, and with 0 after help.
pub fn parse() -> Command {
    let cli = Cli::try_parse().unwrap_or_else(|mut error| {
        if let Some(ContextValue::String(flag)) = error.get(ContextKind::InvalidArg)
            && let Some(advice) = flag_advice(flag)
        {
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![advice.into()]));
        }
        error.exit()
    });
    let command = cli.command.unwrap_or(Command::Demo { clips: Vec::new() });
    if let Command::Blend(args) = &command
        && let Some(flag) = args.csv.first_given().filter(|_| args.writes_bvh())
    {
        let message = format!("{flag} applies to CSV output, not to BVH\n");
        clap::Error::raw(ErrorKind::ArgumentConflict, message).exit();
    }
    command
}

impl BlendArgs {
    pub fn writes_bvh(&self) -> bool {
        self.output.as_ref().is_some_and(|path| extension(path) == "bvh")
    }
}

impl PlayArgs {
    pub fn loops(&self) -> bool {
        self.sync || self.seconds.is_some()
    }
}

impl FigureArgs {
    pub fn hints(&self) -> Hints {
        let hints = self.up.into_iter().fold(Hints::new(), Hints::with_up);
        let hints = self.root_joint.iter().fold(hints, Hints::with_root);
        self.pair.iter().fold(hints, |hints, (left, right)| hints.with_pair(left, right))
    }
}

impl CsvArgs {
    fn first_given(&self) -> Option<&'static str> {
        let flags = [
            ("--space model", self.space == Space::Model),
            ("--joints", !self.joints.is_empty()),
            ("--style", self.style != Style::Default),
            ("--time", self.time),
        ];
        flags.into_iter().find(|&(_, given)| given).map(|(flag, _)| flag)
    }
}

fn clip() -> impl TypedValueParser<Value = ClipSpec> {
    OsStringValueParser::new().try_map(ClipSpec::parse).try_map(|spec| {
        ensure!(spec.name.is_none(), "`name` is a key of `pack`; `take=` chooses a take");
        let rule = "`root-motion` alone is a key of `pack`; `--root` says how the root moves here";
        ensure!(!spec.root_motion || spec.taken.is_some(), rule);
        Ok(spec)
    })
}

fn packed_clip() -> impl TypedValueParser<Value = ClipSpec> {
    OsStringValueParser::new().try_map(ClipSpec::parse).try_map(|spec| match spec.mode() {
        Mode::Absolute | Mode::Additive if spec.weight == (1.0, 1.0) => Ok(spec),
        _ => Err("a pack holds no weights, and no mode but `additive`; give them when blending"),
    })
}

fn file(extensions: &'static [&str], rule: &'static str) -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(move |path| {
        if extensions.contains(&extension(&path).as_str()) { Ok(path) } else { Err(rule) }
    })
}

fn choice<T: Copy + Send + Sync>(
    names: impl IntoIterator<Item = &'static str>,
    values: &'static [T],
) -> impl TypedValueParser<Value = T> {
    let names = Vec::from_iter(names);
    PossibleValuesParser::new(names.clone()).try_map(move |name| named(&name, &names, values))
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let sides = text.split_once('=').map(|(left, right)| (left.trim(), right.trim()));
    let sides = sides.filter(|(left, right)| !left.is_empty() && !right.is_empty());
    sides.map(|(left, right)| (left.into(), right.into())).ok_or("write a pair as LEFT=RIGHT")
}
