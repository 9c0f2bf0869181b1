//! Where output goes. A file is replaced only once all of it has been written.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use blendlane::csv;
use tempfile::TempPath;

pub struct Destination {
    /// The context for an error while writing.
    pub failure: String,
    /// Standard output has none.
    file: Option<File>,
    /// Where the file is written, and where it belongs. A device or a pipe is written in place.
    draft: Option<(TempPath, PathBuf)>,
}

impl Destination {
    /// No path, or `-`, is standard output.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let path = path.filter(|path| !matches!(path.to_str(), Some("-" | "/dev/stdout")));
        let name = path.map_or("standard output".into(), Path::to_string_lossy);
        let failure = format!("cannot write {name}");
        let (file, draft) = path.map(open_file).transpose().context(failure.clone())?.unzip();
        Ok(Self { failure, file, draft: draft.flatten() })
    }

    pub fn is_terminal(&self) -> bool {
        self.file.is_none() && io::stdout().is_terminal()
    }

    pub fn writer(&self) -> Writer<'_> {
        let out: Box<dyn Write> =
            if let Some(file) = &self.file { Box::new(file) } else { Box::new(io::stdout()) };
        BufWriter::with_capacity(1 << 16, out)
    }

    /// Writes all of the file, and puts it in place.
    pub fn save(self, write: impl FnOnce(&mut Writer) -> Result<()>) -> Result<()> {
        let flushed = |mut out: Writer| write(&mut out).and_then(|()| Ok(out.flush()?));
        flushed(self.writer()).context(self.failure.clone())?;
        self.commit()
    }

    /// Puts the file in place. Without this call, what was written is thrown away.
    pub fn commit(self) -> Result<()> {
        let Some((file, (draft, target))) = self.file.zip(self.draft) else { return Ok(()) };
        file.sync_all().and_then(|()| Ok(draft.persist(target)?)).context(self.failure)
    }
}

pub type Writer<'a> = BufWriter<Box<dyn Write + 'a>>;

fn open_file(path: &Path) -> Result<(File, Option<(TempPath, PathBuf)>)> {
    let (mut target, permissions) = match fs::metadata(path) {
        Ok(old) if !old.is_file() => return Ok((File::options().write(true).open(path)?, None)),
        Ok(old) => (path.canonicalize()?, Some(old.permissions())),
        Err(error) if error.kind() == ErrorKind::NotFound => (std::path::absolute(path)?, None),
        Err(error) => return Err(error.into()),
    };
    ensure!(!permissions.as_ref().is_some_and(fs::Permissions::readonly), "the file is read-only");
    // A link keeps pointing at its file, even if that is new. A circle of links was refused above.
    while let Ok(linked) = target.read_link() {
        target = target.with_file_name("").join(linked);
    }
    let folder = target.parent().filter(|folder| folder.is_dir());
    let folder = folder.context("its folder does not exist")?;

    let (mut drafts, mut builder) = (drafts(), tempfile::Builder::new());
    if drafts.is_empty() {
        discard_drafts_on_signals();
    }
    builder.prefix(".blendlane-").suffix(".part");
    let (file, draft) = builder.make_in(folder, |path| File::create_new(path))?.into_parts();
    drafts.push(draft.to_path_buf());
    permissions.map(|permissions| file.set_permissions(permissions)).transpose()?;
    Ok((file, Some((draft, target))))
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
    error.chain().any(|cause| match (cause.downcast_ref::<io::Error>(), cause.downcast_ref()) {
        (Some(error), _) | (_, Some(csv::Error::Io(error))) => {
            error.kind() == ErrorKind::BrokenPipe
        }
        _ => false,
    })
}
