//! Where output goes. A file is replaced only once all of it has been written.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

pub struct Destination {
    /// What messages call it.
    name: String,
    kind: Kind,
}

enum Kind {
    Stdout,
    /// A device or a named pipe, which cannot be replaced.
    Stream(File),
    Draft {
        draft: NamedTempFile,
        target: PathBuf,
    },
}

impl Destination {
    /// No path, or `-`, is standard output.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let is_stdout = |path: &Path| path.as_os_str() == "-" || path.as_os_str() == "/dev/stdout";
        let Some(path) = path.filter(|path| !is_stdout(path)) else {
            return Ok(Self { name: "standard output".into(), kind: Kind::Stdout });
        };
        let name = path.display().to_string();
        Ok(Self { kind: open_file(path).with_context(|| format!("cannot write {name}"))?, name })
    }

    /// The context for an error while writing.
    pub fn failure(&self) -> String {
        format!("cannot write {}", self.name)
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self.kind, Kind::Stdout) && io::stdout().is_terminal()
    }

    /// An unbuffered writer.
    pub fn writer(&self) -> Box<dyn Write + '_> {
        match &self.kind {
            Kind::Stdout => Box::new(io::stdout().lock()),
            Kind::Stream(file) => Box::new(file),
            Kind::Draft { draft, .. } => Box::new(draft.as_file()),
        }
    }

    /// Puts the file in place. Without this call, what was written is thrown away.
    pub fn commit(self) -> Result<()> {
        let failure = self.failure();
        if let Kind::Draft { draft, target } = self.kind {
            let synced = draft.as_file().sync_all();
            synced
                .and_then(|()| draft.persist(target).map_err(io::Error::from))
                .context(failure)?;
        }
        Ok(())
    }
}

fn open_file(path: &Path) -> Result<Kind> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Ok(Kind::Stream(File::options().write(true).open(path)?));
    }
    let permissions = existing.map(|existing| existing.permissions());
    ensure!(!permissions.as_ref().is_some_and(fs::Permissions::readonly), "the file is read-only");
    // A link keeps pointing at the file.
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder =
        target.parent().filter(|folder| folder.is_dir()).context("its folder does not exist")?;

    let mut drafts = drafts();
    if drafts.is_empty() {
        discard_drafts_on_signals();
    }
    let mut builder = tempfile::Builder::new();
    let draft = builder
        .prefix(".blendlane-")
        .suffix(".part")
        .make_in(folder, |path| File::create_new(path))?;
    drafts.push(draft.path().to_owned());
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    Ok(Kind::Draft { draft, target })
}

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A signal that the parent set to be ignored, as `nohup` does, must stay ignored. With no handler
/// an interrupted run leaves its draft behind, which harms nothing.
fn discard_drafts_on_signals() {
    if ctrlc::try_set_handler(discard_drafts_and_exit).is_err() {
        // `ctrlc` takes all of its signals or none, and nobody ignores this one.
        #[cfg(unix)]
        if let Ok(mut signals) = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM])
        {
            std::thread::spawn(move || signals.forever().for_each(|_| discard_drafts_and_exit()));
        }
    }
}

fn discard_drafts_and_exit() {
    let drafts = drafts();
    for draft in drafts.iter() {
        let _ = fs::remove_file(draft);
    }
    std::process::exit(130);
}

/// A path's extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether the reader went away, as `head` does once it has enough. That is no failure.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
