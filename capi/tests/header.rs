//! `blendlane.h` must declare exactly what the library defines. A compiler cannot see a difference
//! between the two, and a program would then pass its arguments wrongly.

use std::any::type_name;
use std::collections::BTreeSet;

use blendlane::pose::Matrix;
use blendlane_c::*;

const HEADER: &str = include_str!("../include/blendlane.h");

/// C without its comments, directives or spacing.
fn bare(code: &str) -> String {
    let lines = code.lines().filter(|line| !line.starts_with('#'));
    lines.flat_map(|line| line.split("//").next().unwrap().split_whitespace()).collect()
}

fn c_type(rust: &str) -> String {
    let named = [
        ("f32", "float"),
        ("f64", "double"),
        ("i32", "int32_t"),
        ("u16", "uint16_t"),
        ("u32", "uint32_t"),
        ("u64", "uint64_t"),
        ("usize", "size_t"),
        ("bool", "bool"),
        (type_name::<std::ffi::c_char>(), "char"),
        (type_name::<std::ffi::c_void>(), "void"),
        (type_name::<Matrix>(), "BlendlaneMatrix"),
        (type_name::<pose::PoseBlock>(), "BlendlanePoseBlock"),
        (type_name::<pose::Clip>(), "BlendlaneClip"),
        (type_name::<allocator::AllocateFn>(), "BlendlaneAllocateFn"),
        (type_name::<allocator::DeallocateFn>(), "BlendlaneDeallocateFn"),
        (type_name::<csv::WriteFn>(), "BlendlaneWriteFn"),
    ];
    if let Some((_, name)) = named.iter().find(|(own, _)| *own == rust) {
        return (*name).into();
    }
    if let Some(target) = rust.strip_prefix("*const ") {
        let target = c_type(target);
        return if target.ends_with('*') { target + "const*" } else { format!("const{target}*") };
    }
    if let Some(target) = rust.strip_prefix("*mut ").or(rust.strip_prefix("alloc::boxed::Box<")) {
        return c_type(target) + "*";
    }
    // An `Enum` or a `Handle` has the name of its parameter.
    format!("Blendlane{}", rust.trim_end_matches('>').rsplit("::").next().unwrap())
}

#[test]
fn the_functions_are_those_of_the_source() {
    let modules = [
        accumulator::signatures,
        allocator::signatures,
        animator::signatures,
        blender::signatures,
        csv::signatures,
        destroy::signatures,
        ease::signatures,
        ik::signatures,
        mirror::signatures,
        pack::signatures,
        plan::signatures,
        player::signatures,
        pose::signatures,
        rig::signatures,
        root_step::signatures,
        skeleton::signatures,
        stage::signatures,
        sync::signatures,
    ];
    let mut defined = BTreeSet::new();
    for (function, parameters) in modules.iter().flat_map(|signatures| signatures()) {
        let result = if function.ends_with("_destroy") { "void" } else { "BlendlaneStatus" };
        let parameters: Vec<_> = parameters.iter().map(|(name, own)| c_type(own) + name).collect();
        defined.insert(format!("{result}blendlane_{function}({})", parameters.join(",")));
    }
    let header = bare(HEADER).replace("BlendlaneKind", "uint32_t");
    let is_listed = |text: &&str| {
        ["voidblendlane_", "BlendlaneStatusblendlane_"].iter().any(|start| text.starts_with(start))
    };
    let declared = header.split(';').filter(is_listed).map(String::from).collect();
    let differences: Vec<_> = defined.symmetric_difference(&declared).collect();
    assert!(differences.is_empty(), "{differences:#?}");
}

/// These are plain Rust, which cbindgen can read: the structs, the statuses, the flags, and the few
/// functions that cannot fail.
#[test]
fn the_rest_is_what_cbindgen_finds_in_the_source() {
    let mut config = cbindgen::Config::default();
    (config.language, config.style) = (cbindgen::Language::C, cbindgen::Style::Type);
    (config.usize_is_size_t, config.documentation) = (true, false);
    config.structure.rename_associated_constant = cbindgen::RenameRule::ScreamingSnakeCase;
    config.export.prefix = Some("Blendlane".into());
    let words = HEADER.split(|letter: char| !letter.is_alphanumeric());
    config.export.include =
        words.filter_map(|word| word.strip_prefix("Blendlane")).map(Into::into).collect();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/src/lib.rs");
    let mut found = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(source)
        .generate()
        .unwrap()
        .write(&mut found);
    let found = String::from_utf8(found).unwrap().replace("BlendlaneEnum_", "Blendlane");

    let header = bare(HEADER);
    let mut checked = 0;
    for item in found.split("\n\n") {
        let item = bare(item);
        if let Some((fields, name)) =
            item.strip_prefix("typedefstruct{").and_then(|rest| rest.split_once('}'))
        {
            let declaration =
                format!("typedefstruct{}{{{fields}}}{name}", name.trim_end_matches(';'));
            assert!(header.contains(&declaration), "{declaration}");
            checked += 1;
        } else if item.contains('(') {
            assert!(header.contains(&item), "{item}");
        }
    }
    // The three handles, the transform, the matrix and the block are the library's own types.
    assert_eq!(checked + 6, header.matches('}').count() - 1, "a struct is not in the source");

    let constants = found.lines().filter_map(|line| line.strip_prefix("#define "));
    let constants: Vec<_> = constants.map(|line| line.replace("Blendlane", "BLENDLANE_")).collect();
    assert!(constants.contains(&"BLENDLANE_STATUS_OK 0".into()));
    let limits = [
        format!("BLENDLANE_VERSION \"{}\"", env!("CARGO_PKG_VERSION")),
        format!("BLENDLANE_MAX_CHANNELS {}", blendlane::MAX_CHANNELS),
        format!("BLENDLANE_MAX_JOINTS {}", blendlane::pose::MAX_JOINTS),
    ];
    for constant in constants.iter().chain(&limits) {
        let ends = [' ', '\n'].map(|end| format!("#define {constant}{end}"));
        assert!(ends.iter().any(|line| HEADER.contains(line)), "{constant}");
    }
}
