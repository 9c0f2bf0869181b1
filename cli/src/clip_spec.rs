//! A clip on the command line: `PATH[,KEY[=VALUE]]...`

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use blendlane::Mode;
use blendlane::pose::Facing;
use clap_lex::OsStrExt;

use crate::help::KEYS;
use crate::values::{finite, named, rate};

const MODES: [&str; 4] = ["absolute", "relative", "override", "additive"];
const FACINGS: [Facing; 2] = [Facing::Authored, Facing::Body];

#[derive(Clone, Default)]
pub struct ClipSpec {
    pub path: PathBuf,
    /// What a pack calls it.
    pub name: Option<String>,
    pub take: Option<String>,
    pub rate: Option<f64>,
    /// At the first row of output and at the last.
    pub weight: (f32, f32),
    mode: Option<Mode>,
    pub frames: (usize, Option<usize>),
    pub masks: Vec<String>,
    pub mirror: bool,
    /// Whether it keeps the output's time and then holds its last frame, even if the others loop.
    pub once: bool,
    /// Whether it loops however far apart its ends are.
    pub loops: bool,
    pub open_loop: bool,
    pub keep_turn: bool,
    /// Whether a pack holds its travel apart from its pose, even if it is no loop.
    pub root_motion: bool,
    /// The axes of travel that are root motion, and whether the turn is.
    pub taken: Option<([bool; 3], bool)>,
    pub facing: Option<Facing>,
    pub events: Option<PathBuf>,
}

impl ClipSpec {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), weight: (1.0, 1.0), ..Self::default() }
    }

    /// A comma belongs to the path if a file of that name exists, and to a name or file in a value
    /// unless a key follows it.
    pub fn parse(text: OsString) -> Result<Self> {
        let pieces: Vec<_> = text.split(",").collect();
        let joined = |count: usize| pieces[..count].join(OsStr::new(","));
        let in_path = (2..=pieces.len()).rev().find(|&count| Path::new(&joined(count)).is_file());
        let in_path = in_path.unwrap_or(1);
        let mut spec = Self::new(joined(in_path));
        let path = spec.path.to_string_lossy();
        ensure!(!path.is_empty(), "the path is empty");
        let is_key = keys().any(|key| path.split('=').next() == Some(key));
        ensure!(!is_key || spec.path.exists(), misplaced_key(&path));

        let mut settings: Vec<(String, Option<OsString>)> = Vec::new();
        for &piece in pieces[in_path..].iter().filter(|piece| !piece.is_empty()) {
            let (key, value) =
                piece.split_once("=").map_or((piece, None), |(key, value)| (key, Some(value)));
            let key = key.to_string_lossy().trim().to_lowercase();
            match settings.last_mut() {
                Some((last, Some(name)))
                    if ["take", "mask", "events", "name"].contains(&last.as_str())
                        && value.is_none()
                        && nearest_key(&key).is_none() =>
                {
                    name.extend([OsStr::new(","), piece]);
                }
                _ => settings.push((key, value.map(OsStr::to_owned))),
            }
        }
        for (index, (key, value)) in settings.iter().enumerate() {
            check_key(key, value.as_deref())?;
            spec.set(key, value.as_deref()).map_err(|problem| anyhow!("`{key}`: {problem}"))?;
            let is_new = settings[..index].iter().all(|(earlier, _)| earlier != key);
            ensure!(is_new || key == "mask", "`{key}` is given twice");
        }
        ensure!(!(spec.once && spec.loops), "a clip cannot have both `once` and `loop`");
        Ok(spec)
    }

    fn set(&mut self, key: &str, value: Option<&OsStr>) -> Result<()> {
        let text = value.unwrap_or_default().to_string_lossy();
        let (from, to) = text.split_once("..").unwrap_or((&text, &text));
        match key {
            "weight" | "frames" if text.contains("...") => {
                bail!("write a range with two dots, as in 0..1")
            }
            "weight" => self.weight = (finite(from)?, finite(to)?),
            "frames" => self.frames = frames(from, to)?,
            "mode" => self.mode = Some(named(&text, &MODES, Mode::ALL)?),
            "facing" => self.facing = Some(named(&text, &["authored", "body"], &FACINGS)?),
            "take" => self.take = Some(text.into()),
            "name" => self.name = Some(text.into()),
            "rate" => self.rate = Some(rate(&text)?),
            "mask" => self.masks.push(text.into()),
            "mirror" => self.mirror = true,
            "once" => self.once = true,
            "loop" => self.loops = true,
            "open-loop" => self.open_loop = true,
            "keep-turn" => self.keep_turn = true,
            "root-motion" if value.is_none() => self.root_motion = true,
            "root-motion" => (self.root_motion, self.taken) = (true, Some(taken(&text)?)),
            _ => self.events = value.map(PathBuf::from),
        }
        Ok(())
    }

    pub fn mode(&self) -> Mode {
        self.mode.unwrap_or(Mode::Absolute)
    }

    /// The weight at `progress` through the output, from 0 to 1.
    pub fn weight_at(&self, progress: f64) -> f32 {
        let (from, to) = (f64::from(self.weight.0), f64::from(self.weight.1));
        (from + (to - from) * progress) as f32
    }

    pub fn has_weight(&self) -> bool {
        self.weight != (0.0, 0.0)
    }

    /// Whether the clip counts as its change from its own first frame.
    pub fn is_difference(&self) -> bool {
        matches!(self.mode(), Mode::Relative | Mode::Additive)
    }
}

/// How messages name the clip.
impl fmt::Display for ClipSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        self.take.iter().try_for_each(|take| write!(f, ",take={take}"))
    }
}

fn keys() -> impl Iterator<Item = &'static str> {
    KEYS.iter().filter_map(|(form, _)| form.split('=').next())
}

fn is_switch(key: &str) -> bool {
    KEYS.iter().any(|&(form, _)| form == key)
}

fn nearest_key(word: &str) -> Option<&'static str> {
    keys().find(|key| strsim::osa_distance(key, word) <= 1)
}

/// Refuses a key that does not exist, or that has a value where it should not or lacks one.
fn check_key(key: &str, value: Option<&OsStr>) -> Result<()> {
    let is_blank = value.is_none_or(|value| value.to_string_lossy().trim().is_empty());
    match nearest_key(key) {
        _ if key.starts_with(|c: char| c.is_ascii_digit()) => {
            bail!("there is no key `{key}`; write a decimal with a point, as in 0.5")
        }
        None => bail!("there is no key `{key}`; the keys are {}", crate::report::list(keys())),
        Some(near) if near != key => bail!("there is no key `{key}`; did you mean `{near}`?"),
        _ if is_switch(key) => ensure!(value.is_none(), "`{key}` takes no value"),
        _ => ensure!(!is_blank || key == "root-motion", "`{key}` needs a value, as in `{key}=...`"),
    }
    Ok(())
}

/// Advice for a flag such as `--weight` that is really a key.
pub fn flag_advice(flag: &str) -> Option<String> {
    let key = keys().find(|&key| flag.strip_prefix("--") == Some(key))?;
    Some(misplaced_key(&format!("{key}{}", if is_switch(key) { "" } else { "=..." })))
}

fn misplaced_key(setting: &str) -> String {
    format!("a key follows its clip after a comma and no space, as in `walk.bvh,{setting}`")
}

fn taken(text: &str) -> Result<([bool; 3], bool)> {
    let part = |part| named(part, &["x", "y", "z", "turn", "none"], &[0, 1, 2, 3, 4]);
    let parts: Result<Vec<_>> = text.split('+').map(part).collect();
    let parts = parts.map_err(|problem| anyhow!("{problem}; join them as in x+z+turn"))?;
    Ok(([0, 1, 2].map(|axis| parts.contains(&axis)), parts.contains(&3)))
}

fn frames(first: &str, last: &str) -> Result<(usize, Option<usize>)> {
    let frame = |end: &str| {
        let number = (!end.is_empty()).then(|| end.parse::<usize>()).transpose().ok();
        number
            .with_context(|| format!("`{end}` is not a frame number; write a range as in 80..213"))
    };
    match (frame(first.trim())?.unwrap_or(0), frame(last.trim())?) {
        (first, Some(last)) if first > last => bail!("{first} comes after {last}"),
        range => Ok(range),
    }
}
