//! A clip on the command line: `PATH[,KEY[=VALUE]]...`

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};

use blendlane::Mode;
use blendlane::pose::Facing;
use clap_lex::OsStrExt;

use crate::numbers::{finite, rate};

const KEYS: [&str; 15] = [
    "weight",
    "mode",
    "frames",
    "take",
    "rate",
    "mask",
    "mirror",
    "once",
    "loop",
    "open-loop",
    "keep-turn",
    "events",
    "name",
    "root-motion",
    "facing",
];
const KEYS_WITHOUT_VALUE: [&str; 5] = ["mirror", "once", "loop", "open-loop", "keep-turn"];

#[derive(Clone)]
pub struct ClipSpec {
    pub path: PathBuf,
    /// What a pack calls it.
    pub name: Option<String>,
    pub take: Option<String>,
    pub rate: Option<f64>,
    /// At the first row of output and at the last.
    pub weight: (f32, f32),
    pub mode: Mode,
    pub frames: (Option<usize>, Option<usize>),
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
        Self {
            path: path.into(),
            name: None,
            take: None,
            rate: None,
            weight: (1.0, 1.0),
            mode: Mode::Absolute,
            frames: (None, None),
            masks: Vec::new(),
            mirror: false,
            once: false,
            loops: false,
            taken: None,
            facing: None,
            open_loop: false,
            keep_turn: false,
            root_motion: false,
            events: None,
        }
    }

    /// A comma belongs to the path if a file of that name exists, and to a name or file in a value
    /// unless a key follows it.
    pub fn parse(text: OsString) -> Result<Self, String> {
        let pieces: Vec<_> = text.split(",").collect();
        let joined = |count: usize| pieces[..count].join(OsStr::new(","));
        let in_path = (2..=pieces.len()).rev().find(|&count| Path::new(&joined(count)).is_file());
        let in_path = in_path.unwrap_or(1);
        let mut spec = Self::new(joined(in_path));
        if spec.path.as_os_str().is_empty() {
            return Err("the path is empty".into());
        }
        let path = spec.path.to_string_lossy();
        if KEYS.contains(&path.split('=').next().unwrap_or_default()) && !spec.path.exists() {
            return Err(misplaced_key(&path));
        }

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
            spec.set(key, value.as_deref())?;
            if key != "mask" && settings[..index].iter().any(|(earlier, _)| earlier == key) {
                return Err(format!("`{key}` is given twice"));
            }
        }
        if spec.once && spec.loops {
            return Err("a clip cannot have both `once` and `loop`".into());
        }
        Ok(spec)
    }

    fn set(&mut self, key: &str, value: Option<&OsStr>) -> Result<(), String> {
        let text = value.unwrap_or_default().to_string_lossy();
        let in_key = |problem| format!("`{key}`: {problem}");
        match key {
            _ if !KEYS.contains(&key) => {
                return Err(match nearest_key(key) {
                    _ if key.starts_with(|c: char| c.is_ascii_digit()) => {
                        format!("there is no key `{key}`; write a decimal with a point, as in 0.5")
                    }
                    Some(near) => format!("there is no key `{key}`; did you mean `{near}`?"),
                    None => format!("there is no key `{key}`; the keys are {}", KEYS.join(", ")),
                });
            }
            _ if KEYS_WITHOUT_VALUE.contains(&key) && value.is_some() => {
                return Err(format!("`{key}` takes no value"));
            }
            "mirror" => self.mirror = true,
            "once" => self.once = true,
            "open-loop" => self.open_loop = true,
            "keep-turn" => self.keep_turn = true,
            "loop" => self.loops = true,
            "root-motion" => {
                self.root_motion = true;
                self.taken = value.map(|_| taken(&text)).transpose().map_err(in_key)?;
            }
            "weight" | "frames" if text.contains("...") => {
                return Err(in_key("write a range with two dots, as in 0..1".into()));
            }
            _ if text.is_empty() || (key == "name" && text.trim().is_empty()) => {
                return Err(format!("`{key}` needs a value, as in `{key}=...`"));
            }
            "weight" => {
                let (from, to) = text.split_once("..").unwrap_or((&text, &text));
                self.weight = (finite(from).map_err(in_key)?, finite(to).map_err(in_key)?);
            }
            "mode" => self.mode = mode(&text).map_err(in_key)?,
            "facing" => self.facing = Some(facing(&text).map_err(in_key)?),
            "frames" => self.frames = frames(&text).map_err(in_key)?,
            "take" => self.take = Some(text.into_owned()),
            "name" => self.name = Some(text.into_owned()),
            "rate" => self.rate = Some(rate(&text).map_err(in_key)?),
            "mask" => self.masks.push(text.into_owned()),
            _ => self.events = value.map(PathBuf::from),
        }
        Ok(())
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
        matches!(self.mode, Mode::Relative | Mode::Additive)
    }
}

/// How messages name the clip.
impl fmt::Display for ClipSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        self.take.iter().try_for_each(|take| write!(f, ",take={take}"))
    }
}

/// Advice for a flag such as `--weight` that is really a key.
pub fn flag_advice(flag: &str) -> Option<String> {
    let key = flag.strip_prefix("--").filter(|key| KEYS.contains(key))?;
    let value = if KEYS_WITHOUT_VALUE.contains(&key) { "" } else { "=..." };
    Some(misplaced_key(&format!("{key}{value}")))
}

fn misplaced_key(setting: &str) -> String {
    format!("a key follows its clip after a comma and no space, as in `walk.bvh,{setting}`")
}

fn nearest_key(word: &str) -> Option<&'static str> {
    KEYS.into_iter().find(|key| strsim::osa_distance(key, word) <= 1)
}

fn mode(text: &str) -> Result<Mode, String> {
    match text.trim().to_lowercase().as_str() {
        "absolute" => Ok(Mode::Absolute),
        "relative" => Ok(Mode::Relative),
        "override" => Ok(Mode::Override),
        "additive" => Ok(Mode::Additive),
        _ => Err(format!("`{text}` is not absolute, relative, override or additive")),
    }
}

fn facing(text: &str) -> Result<Facing, String> {
    match text.trim().to_lowercase().as_str() {
        "authored" => Ok(Facing::Authored),
        "body" => Ok(Facing::Body),
        _ => Err(format!("`{text}` is not authored or body")),
    }
}

fn taken(text: &str) -> Result<([bool; 3], bool), String> {
    let text = text.to_lowercase();
    let parts: Vec<_> = text.split('+').map(str::trim).collect();
    match parts.iter().find(|part| !["x", "y", "z", "turn", "none"].contains(part)) {
        Some(part) => {
            Err(format!("`{part}` is not x, y, z, turn or none; join them as in x+z+turn"))
        }
        None => Ok((["x", "y", "z"].map(|axis| parts.contains(&axis)), parts.contains(&"turn"))),
    }
}

fn frames(text: &str) -> Result<(Option<usize>, Option<usize>), String> {
    let frame = |end: &str| match end.trim() {
        "" => Ok(None),
        end => end
            .parse()
            .map(Some)
            .map_err(|_| format!("`{end}` is not a frame number; write a range as in 80..213")),
    };
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    match (frame(first)?, frame(last)?) {
        (Some(first), Some(last)) if first > last => Err(format!("{first} comes after {last}")),
        range => Ok(range),
    }
}
