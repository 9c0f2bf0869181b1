//! Runs the command in a scratch folder, and reads what it wrote.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use glam::{DMat3, DQuat, DVec3};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_blendlane");

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let folder = Self::new();
        folder.write(name, content);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn file_count(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }

    /// Spaces part the arguments. `$DATA` is the folder of real files.
    pub fn command(&self, line: &str) -> Command {
        let expand = |word: &str| match word.strip_prefix("$DATA/") {
            Some(rest) => shared("data").join(rest).into_os_string(),
            None => word.into(),
        };
        let mut command = Command::new(PROGRAM);
        command.current_dir(self.0.path()).args(line.split_whitespace().map(expand));
        command
    }

    pub fn run(&self, line: &str) -> Run {
        self.command(line).output().unwrap().into()
    }

    /// Runs a line that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> Run {
        let run = self.run(line);
        assert_eq!(run.code, Some(0), "{line}: {}", run.stderr);
        run
    }

    #[track_caller]
    pub fn blend(&self, arguments: &str) -> Table {
        self.ok(&format!("blend {arguments}")).table()
    }

    /// The frames of the footfalls that the command reports, left and then right.
    pub fn footfalls(&self, clip: &str) -> Vec<Vec<f64>> {
        let report = self.ok(&format!("blend {clip},loop --sync --seconds 0")).stderr;
        print!("{report}");
        let lists = report
            .split("down at frame ")
            .skip(1)
            .map(|rest| rest.split([';', '\n']).next().unwrap());
        lists.map(|list| list.split(", ").map(|frame| frame.parse().unwrap()).collect()).collect()
    }

    /// Runs a line that must exit with `code`, write nothing, and say `message`.
    #[track_caller]
    pub fn fails(&self, line: &str, code: i32, message: &str) {
        let run = self.run(line);
        assert_eq!((run.code, run.stdout.as_str()), (Some(code), ""), "{line}: {}", run.stderr);
        run.says(message);
    }
}

#[track_caller]
pub fn blend(arguments: &str) -> Table {
    Folder::new().blend(arguments)
}

pub fn shared(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("BLENDLANE_DATA").expect("BLENDLANE_DATA is not set")).join(name)
}

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Run {
    #[track_caller]
    pub fn says(&self, message: &str) -> &Self {
        assert!(self.stderr.contains(message), "expected {message:?} in {:?}", self.stderr);
        self
    }

    pub fn table(&self) -> Table {
        let mut lines = self.stdout.lines();
        let header = lines.next().unwrap().split(',').map(str::to_owned).collect();
        let rows = lines.map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect());
        Table { header, rows: rows.collect() }
    }
}

/// Pose CSV whose names need no quotes.
#[derive(Debug, PartialEq)]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<f64>>,
}

impl Table {
    #[track_caller]
    fn index(&self, name: &str) -> usize {
        self.header
            .iter()
            .position(|column| column == name)
            .unwrap_or_else(|| panic!("no column {name}"))
    }

    pub fn column(&self, name: &str) -> Vec<f64> {
        let index = self.index(name);
        self.rows.iter().map(|row| row[index]).collect()
    }

    pub fn joints(&self) -> impl Iterator<Item = &str> {
        self.header.iter().filter_map(|column| column.strip_suffix(".Position.X"))
    }

    fn vectors(&self, joint: &str, part: &str) -> Vec<DVec3> {
        let index = self.index(&format!("{joint}.{part}.X"));
        self.rows.iter().map(|row| DVec3::from_slice(&row[index..])).collect()
    }

    pub fn path(&self, joint: &str) -> Vec<DVec3> {
        self.vectors(joint, "Position")
    }

    pub fn rotations(&self, joint: &str) -> Vec<DQuat> {
        let axes =
            self.vectors(joint, "RotBasisX").into_iter().zip(self.vectors(joint, "RotBasisY"));
        axes.map(|(x, y)| DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).normalize())
            .collect()
    }

    /// A joint's positions, less those of `other`.
    pub fn path_from(&self, other: &str, joint: &str) -> Vec<DVec3> {
        self.path(joint).iter().zip(self.path(other)).map(|(joint, other)| joint - other).collect()
    }

    /// The largest move in one row, and the largest second difference, of any joint about the hips.
    pub fn roughness(&self) -> (f64, f64) {
        let paths: Vec<_> = self.joints().map(|joint| self.path_from("Hips", joint)).collect();
        let windows = |size| paths.iter().flat_map(move |path| path.windows(size));
        (
            largest(windows(2).map(|p| p[0].distance(p[1]))),
            largest(windows(3).map(|p| (p[0] - 2.0 * p[1] + p[2]).length())),
        )
    }

    /// The widest that the feet part over the ground in each whole cycle of `rows` rows.
    pub fn strides(&self, rows: f64) -> Vec<f64> {
        let apart = self.path_from("LeftFoot", "RightFoot");
        let cycles = apart.chunks_exact(rows.round() as usize);
        cycles.map(|cycle| largest(cycle.iter().map(|apart| apart.with_y(0.0).length()))).collect()
    }

    /// The farthest that any joint is from its place in `other`.
    #[track_caller]
    pub fn distance(&self, other: &Self) -> f64 {
        largest(self.joints().map(|joint| path_distance(&self.path(joint), &other.path(joint))))
    }
}

pub fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.map(f64::abs).max_by(f64::total_cmp).unwrap()
}

#[track_caller]
pub fn path_distance(a: &[DVec3], b: &[DVec3]) -> f64 {
    assert_eq!(a.len(), b.len());
    largest(a.iter().zip(b).map(|(a, b)| a.distance(*b)))
}

/// The largest difference in a component, up to sign.
pub fn rotation_distance(a: DQuat, b: DQuat) -> f64 {
    largest((a - b * a.dot(b).signum()).to_array().into_iter())
}

#[track_caller]
pub fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let near = found.len() == expected.len()
        && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near, "found {found:?}, expected {expected:?} within {tolerance}");
}

#[track_caller]
pub fn assert_at(found: DVec3, expected: [f64; 3]) {
    assert_near(&found.to_array(), &expected, 1e-4);
}

/// A BVH file at 10 frames a second: `Hips` with six channels, under it `Arm` with three, and under
/// that `Hand` with none. Each is one unit above the last.
pub fn arm_bvh(rows: &[&str]) -> String {
    format!(
        "HIERARCHY
ROOT Hips
{{
\tOFFSET 0 1 0
\tCHANNELS 6 Xposition Yposition Zposition Yrotation Xrotation Zrotation
\tJOINT Arm
\t{{
\t\tOFFSET 0 1 0
\t\tCHANNELS 3 Zrotation Xrotation Yrotation
\t\tJOINT Hand
\t\t{{
\t\t\tOFFSET 0 1 0
\t\t\tCHANNELS 0
\t\t\tEnd Site
\t\t\t{{
\t\t\t\tOFFSET 0 0.5 0
\t\t\t}}
\t\t}}
\t}}
}}
MOTION
Frames: {}
Frame Time: 0.1
{}
",
        rows.len(),
        rows.join("\n")
    )
}

/// A BVH file at two frames a second: a root with six channels, and under it joints with three,
/// each with its offset. Rotations are in the order Z, X, Y.
pub fn star_bvh(root: &str, joints: &[(&str, &str)], rows: &[impl AsRef<str>]) -> String {
    let turns = "Zrotation Xrotation Yrotation";
    let joint = |(name, offset): &(_, _)| {
        format!("JOINT {name} {{ OFFSET {offset} CHANNELS 3 {turns} }}\n")
    };
    let rows: Vec<_> = rows.iter().map(AsRef::as_ref).collect();
    format!(
        "HIERARCHY\nROOT {root} {{ OFFSET 0 0 0 CHANNELS 6 Xposition Yposition Zposition {turns}\n\
         {}}}\nMOTION\nFrame Time: 0.5\n{}\n",
        joints.iter().map(joint).collect::<String>(),
        rows.join("\n")
    )
}
