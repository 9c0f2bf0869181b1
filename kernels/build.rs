//! Sets `cfg(unoptimised)`. Without optimisation, each inlined call keeps stack slots of its own, so
//! a wholly inlined kernel would need more than a thread's stack. Helpers that are large or often
//! used are therefore inlined only in optimised builds.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(unoptimised, blendlane_web)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimised");
    }
}
