//! Files that are written whole or not at all.

use crate::{Diagnostic, Error, Result, is_standard_stream};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Every draft on disk. Locked while one is made, moved or removed.
static ON_DISK: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
static WROTE_STANDARD_OUTPUT: AtomicBool = AtomicBool::new(false);

fn on_disk() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    ON_DISK.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Writes a file beside `path` and moves it into place once `content` has succeeded. The path `-` is standard output.
pub fn write_whole(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    if is_standard_stream(path) {
        WROTE_STANDARD_OUTPUT.store(true, Ordering::Relaxed);
        return match fill(io::stdout(), content) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(unwritable(Path::new("standard output"), &cause))
            }
            _ => Ok(()),
        };
    }
    let mut drafts = Drafts::default();
    drafts.write(path, content)?;
    drafts.publish()
}

/// Whether [`write_whole`] has used standard output, so that nothing else should.
pub fn wrote_standard_output() -> bool {
    WROTE_STANDARD_OUTPUT.load(Ordering::Relaxed)
}

/// Files that belong together: all are written, or none. Dropping it removes them.
#[derive(Default)]
pub struct Drafts {
    /// Where each lies, and where it is to go.
    waiting: Vec<(PathBuf, PathBuf)>,
}

impl Drafts {
    /// Writes a file beside `path`, to take its place and its permissions.
    pub fn write(
        &mut self,
        path: &Path,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.create(path)
            .and_then(|file| fill(file, content))
            .map_err(|cause| unwritable(path, &cause))
    }

    fn create(&mut self, path: &Path) -> io::Result<File> {
        let old = path.metadata().ok();
        // Renaming over a device or a pipe, such as /dev/null, would replace it.
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return File::create(path);
        }
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let mut on_disk = on_disk();
        let (file, draft) = tempfile::Builder::new()
            .prefix(".reglue-")
            .make_in(path.parent().unwrap_or(Path::new("")), |name| File::create_new(name))?
            .keep()?;
        on_disk.insert(draft.clone());
        self.waiting.push((draft, path));
        old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
        Ok(file)
    }

    /// Moves the files into place.
    pub fn publish(self) -> Result<()> {
        let mut on_disk = on_disk();
        self.waiting.iter().try_for_each(|(draft, path)| {
            std::fs::rename(draft, path).map_err(|cause| unwritable(path, &cause))?;
            on_disk.remove(draft);
            Ok(())
        })
    }

    /// For a process that is about to end: removes the drafts of all threads, and blocks any that writes another.
    pub fn abandon_all() {
        // Waiting for ever would hang a thread that ran out of memory with the lock in its hands.
        for _ in 0..1000 {
            if let Ok(on_disk) = ON_DISK.try_lock() {
                on_disk.iter().for_each(|draft| drop(std::fs::remove_file(draft)));
                return std::mem::forget(on_disk);
            }
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }
}

impl Drop for Drafts {
    fn drop(&mut self) {
        let mut on_disk = on_disk();
        for (draft, _) in self.waiting.iter().filter(|(draft, _)| on_disk.remove(draft)) {
            drop(std::fs::remove_file(draft));
        }
    }
}

fn fill(out: impl Write, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    content(&mut out)?;
    out.flush()
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    Diagnostic::error(format!("cannot write {}: {cause}", path.display())).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_files_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.aut");
        write_whole(&path, |out| out.write_all(b"old")).unwrap();
        let mut drafts = Drafts::default();
        drafts.write(&path, |out| out.write_all(b"new")).unwrap();
        let failed = drafts.write(&folder.path().join("other.aut"), |out| {
            out.write_all(b"new").and(Err(io::ErrorKind::StorageFull.into()))
        });
        assert!(failed.unwrap_err().to_string().contains("cannot write"));
        drop(drafts);
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
