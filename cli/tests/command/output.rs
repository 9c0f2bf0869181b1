//! Files and pipes.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::*;

#[test]
fn an_input_can_be_replaced_by_its_own_blend() {
    let folder = Folder::with("a.bvh", arm_bvh(&["4 1 0 0 0 0 0 0 0"]));
    assert_eq!(folder.ok("blend a.bvh,weight=0.5 -o a.bvh").stdout, "");
    assert_eq!(folder.blend("a.bvh").column("Hips.Position.X"), [2.0]);
    assert_eq!(folder.file_count(), 1);
}

#[test]
fn a_failure_leaves_the_old_files_and_nothing_else() {
    let folder = Folder::with("out.csv", "old");
    folder.write("out.gif", "old");
    folder.fails(
        "blend builtin:walk,mode=additive,weight=0..3e37 -o out.csv --preview out.gif",
        1,
        "overflows",
    );
    folder.fails(
        "blend builtin:walk -o out.csv --preview missing/out.gif",
        1,
        "its folder does not exist",
    );
    assert_eq!([folder.read("out.csv"), folder.read("out.gif")], ["old"; 2]);
    assert_eq!(folder.file_count(), 2);
}

fn read_one_line_and_leave(folder: &Folder, line: &str) -> Run {
    let mut child =
        folder.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    child.wait_with_output().unwrap().into()
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let folder = Folder::new();
    for line in [
        "blend builtin:walk --seconds 1e6",
        "demo",
        "blend builtin:walk --seconds 9 --preview a.png",
    ] {
        let run = read_one_line_and_leave(&folder, line);
        assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""), "{line}");
    }
    assert!(folder.path("a.png").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let run = Run::from(
        Folder::new().command("blend builtin:walk,frames=0").stdout(full).output().unwrap(),
    );
    assert_eq!(run.says("cannot write standard output").code, Some(1));
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with("real.csv", "old");
    std::fs::set_permissions(folder.path("real.csv"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.csv", folder.path("link.csv")).unwrap();
    folder.ok("blend builtin:walk -o link.csv");
    assert!(folder.path("link.csv").is_symlink() && folder.read("real.csv").starts_with("Hips."));
    assert_eq!(folder.path("real.csv").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn a_link_to_a_missing_file_is_written_through() {
    use std::os::unix::fs::symlink;
    let folder = Folder::new();
    std::fs::create_dir(folder.path("takes")).unwrap();
    symlink("takes/latest.csv", folder.path("link.csv")).unwrap();
    symlink("../real.csv", folder.path("takes/latest.csv")).unwrap();
    folder.fails("blend builtin:walk,mode=additive,weight=0..3e37 -o link.csv", 1, "overflows");
    assert_eq!(folder.file_count(), 2);
    folder.ok("blend builtin:walk -o link.csv");
    assert!(folder.path("link.csv").is_symlink() && folder.path("takes/latest.csv").is_symlink());
    assert!(folder.read("real.csv").starts_with("Hips."));

    symlink("missing/a.csv", folder.path("lost.csv")).unwrap();
    symlink("circle.csv", folder.path("circle.csv")).unwrap();
    for (link, cause) in [("lost.csv", "its folder does not exist"), ("circle.csv", "links")] {
        folder.fails(&format!("blend builtin:walk -o {link}"), 1, cause);
        assert!(folder.path(link).is_symlink());
    }
}

/// Sends `signal` to a run once it is writing. Gives its exit code, and how
/// many files it left.
#[cfg(unix)]
fn signalled(ignores_hang_up: bool, seconds: u32, signal: &str) -> (Option<i32>, usize) {
    use std::process::Command;

    let folder = Folder::new();
    let trap = if ignores_hang_up { "trap '' HUP; " } else { "" };
    let line =
        format!("{trap}exec \"$0\" blend builtin:walk --seconds {seconds} --joints Hips -o \"$1\"");
    let mut child = Command::new("sh")
        .args(["-c", &line, PROGRAM])
        .arg(folder.path("out.csv"))
        .spawn()
        .unwrap();
    while folder.file_count() == 0 && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
    (child.wait().unwrap().code(), folder.file_count())
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_leaves_nothing_behind() {
    for ignores_hang_up in [false, true] {
        assert_eq!(signalled(ignores_hang_up, 100_000, "TERM"), (Some(130), 0));
    }
}

#[cfg(unix)]
#[test]
fn a_run_under_nohup_outlives_a_hang_up() {
    assert_eq!(signalled(true, 100, "HUP"), (Some(0), 1));
}
