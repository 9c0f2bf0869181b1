//! The header must be what the source gives. `BLENDLANE_WRITE_HEADER=1` rewrites it.

use std::path::Path;
use std::{env, fs};

const NOTICE: &str = "SPDX-License-Identifier: MIT OR Apache-2.0
Generated from the Rust source: BLENDLANE_WRITE_HEADER=1 cargo test -p blendlane-capi
";

fn generate(package: &Path) -> String {
    let mut config = cbindgen::Config::from_file(package.join("cbindgen.toml")).unwrap();
    let opening = NOTICE.lines().chain([""]).chain(include_str!("../src/rules.md").lines());
    let opening: Vec<_> = opening.map(|line| format!("// {line}").trim_end().to_owned()).collect();
    config.header = Some(opening.join("\n"));

    let builder = cbindgen::Builder::new().with_config(config).with_src(package.join("src/lib.rs"));
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    String::from_utf8(header).unwrap().replace("@VERSION@", env!("CARGO_PKG_VERSION"))
}

#[test]
fn the_header_matches_the_source() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (path, expected) = (package.join("include/blendlane.h"), generate(package));
    if env::var_os("BLENDLANE_WRITE_HEADER").is_some() {
        fs::write(&path, &expected).unwrap();
    }
    let actual = fs::read_to_string(&path).unwrap();
    for (line, (actual, expected)) in (1..).zip(actual.lines().zip(expected.lines())) {
        assert_eq!(actual, expected, "line {line} has drifted: see the top of blendlane.h");
    }
    assert_eq!(actual.lines().count(), expected.lines().count(), "the header's length has drifted");
}
