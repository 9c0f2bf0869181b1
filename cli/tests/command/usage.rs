//! Help, bad usage, `info` and `demo`.

use crate::support::*;

#[test]
fn bad_usage_exits_with_2() {
    let cases = [
        ("blend", "<CLIP>"),
        ("blend a.bvh,wieght=1", "did you mean `weight`?"),
        ("blend a.bvh,mask=Arm,miror", "did you mean `mirror`?"),
        ("blend a.bvh,weight=0,5", "there is no key `5`; write a decimal with a point"),
        ("blend a.bvh,weight=nan", "`weight`: `nan` is not a finite number"),
        ("blend a.bvh,weight", "`weight` needs a value"),
        ("blend a.bvh,weight=1,weight=2", "given twice"),
        ("blend a.bvh,frames=9..3", "9 comes after 3"),
        ("blend a.bvh,mode=add", "is not absolute, relative, override or additive"),
        ("blend a.bvh,weight=0...1", "two dots"),
        ("blend a.bvh,frames=80-213", "as in 80..213"),
        ("blend a.bvh weight=0.5", "as in `walk.bvh,weight=0.5`"),
        ("blend a.bvh --mirror", "as in `walk.bvh,mirror`"),
        ("blend a.bvh --fps 0", "frames a second"),
        ("blend a.bvh --seconds -1", "must not be negative"),
        ("blend a.bvh --threshold 0", "must be positive"),
        ("blend a.bvh --threshold 1e-40", "at least 1.2e-38"),
        ("blend a.bvh --backend sse", "scalar, portable, avx2, avx512"),
        ("blend a.bvh -o out.fbx", "must end in .csv or .bvh"),
        ("blend a.bvh --preview out.mp4", "must end in .gif or .png"),
        ("blend a.bvh -o out.bvh --space model", "--space model applies to CSV output"),
    ];
    for (line, message) in cases {
        Folder::new().fails(line, 2, message);
    }
}

#[test]
fn help_has_examples() {
    for line in ["--help", "blend --help"] {
        assert!(Folder::new().ok(line).stdout.contains("Examples:\n"));
    }
}

#[test]
fn a_path_may_hold_commas() {
    let folder = Folder::with("walk,fast.bvh", arm_bvh(&["4 1 0 0 0 0 0 0 0"]));
    assert_eq!(folder.blend("walk,fast.bvh,weight=0.5").column("Hips.Position.X"), [2.0]);
}

#[test]
fn info_describes_a_file() {
    let folder = Folder::with("clip", arm_bvh(&["0 1 0 0 0 0 0 0 0"; 3]));
    let expected = "\
format:   BVH
frames:   3
rate:     10 fps
duration: 0.2 s
up:       Y (guessed)
sides:    0 left and right pairs
takes:    0
joints:   3
  Hips
    Arm
      Hand  (not animated)
curves:   0
";
    assert_eq!(folder.ok("info clip").stdout, expected);
}

#[test]
fn no_arguments_run_the_demo() {
    let report = Folder::new().ok("").stdout;
    assert!(
        report.contains("into 65520 channels") && report.contains("1000 characters of 21 joints"),
        "{report}"
    );
    assert_eq!(
        report.matches(" match\n").count(),
        3 * blendlane::Backend::available().count(),
        "{report}"
    );
}

#[test]
fn the_demo_takes_curves_alone() {
    let report = Folder::with("a.csv", "a,b,c\n1,2,3\n4,5,6\n").ok("demo a.csv").stdout;
    assert!(report.contains("into 65535 channels") && !report.contains("per joint"), "{report}");
}
