//! `blendlane pack`: prepares clips, and saves them as one file for a game.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use blendlane::pack::Pack;
use blendlane_import::{ClipSet, MotionFile};

use crate::args::PackArgs;
use crate::destination::Destination;
use crate::report::{self, count, quoted};
use crate::{input, progress};

pub fn run(args: &PackArgs) -> Result<()> {
    let files = args.clips.iter().map(input::open).collect::<Result<Vec<_>>>()?;
    let has_hierarchy = files.iter().any(MotionFile::has_hierarchy);
    let (mut requests, mut names) = (Vec::new(), Vec::new());
    for (file, spec) in files.iter().zip(&args.clips) {
        let takes = match &spec.take {
            Some(name) => vec![file.take(name)?],
            None => file.all_takes().collect::<Result<_, _>>()?,
        };
        let takes_named = if spec.name.is_some() { takes.len() } else { 0 };
        ensure!(
            takes_named <= 1,
            "{spec}: `name=` would name {takes_named} takes; choose one with `take=`"
        );
        for take in takes {
            let name = spec.name.clone().unwrap_or_else(|| take.name());
            let (spec, events) =
                (input::with_own_keys(spec, &take), has_hierarchy || spec.events.is_some());
            if spec.root_motion && !has_hierarchy {
                report::warn(format_args!("{spec}: `root-motion` does nothing with no hierarchy"));
            }
            let travels = spec.root_motion || take.has_root_motion();
            let request = input::request(take, &spec, true, events);
            requests.push(request.with_root_motion(travels).with_name(&name));
            names.push(name);
        }
    }
    let set = progress::spin("preparing", || ClipSet::new(&requests, &args.figure.hints()))?;
    set.warnings().iter().for_each(report::pass_on);
    let named = set.clips().iter().zip(names);
    for (clip, wanted) in named.filter(|(clip, name)| ![clip.name(), ""].contains(&name.trim())) {
        let (wanted, given) = (quoted(&wanted), quoted(clip.name()));
        report::warn(format_args!("a second clip {wanted} became {given}; `name=` can name it"));
    }

    let pack = progress::spin("packing", || set.to_pack())?;
    let (destination, bytes) = (Destination::open(Some(&args.output))?, pack.to_bytes());
    destination.writer().write_all(&bytes).with_context(|| destination.failure())?;
    destination.commit()?;
    report::note(format_args!(
        "{}: {} bytes: {}",
        args.output.display(),
        bytes.len(),
        summary(&pack)
    ));
    Ok(())
}

fn summary(pack: &Pack) -> String {
    let error = pack.clips().iter().map(|clip| clip.max_error()).fold(0.0, f32::max);
    format!(
        "{} and {} ({}), with no joint over {error:.1e} units from its source",
        count(pack.skeleton().len(), "joint"),
        count(pack.clips().len(), "clip"),
        report::list(pack.clips().iter().map(|clip| clip.name()))
    )
}
