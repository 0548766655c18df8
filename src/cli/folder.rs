//! Writing and removing files so that none of the user's is lost, and no fault leaves half of one.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::seal::Seal;

/// A place that we want to write to.
pub(super) struct Target<'a> {
    pub path: PathBuf,
    pub seal: Seal,
    /// The files that the run reads.
    pub inputs: &'a [PathBuf],
}

impl Target<'_> {
    /// Why what is there must stay, if it must.
    pub fn obstacle(&self) -> Option<&'static str> {
        let metadata = fs::symlink_metadata(&self.path).ok()?;
        if self.is_input() {
            return Some("it is an input of this run");
        }
        let is_ours = metadata.is_file()
            && match fs::read(&self.path) {
                Ok(bytes) => self.seal.is_intact(&bytes),
                Err(error) => error.kind() == io::ErrorKind::NotFound,
            };
        (!is_ours).then_some("mc did not write it, or it has been edited since")
    }

    pub fn is_input(&self) -> bool {
        let identity = |path: &PathBuf| fs::metadata(path).ok().map(|metadata| (metadata.dev(), metadata.ino()));
        identity(&self.path).is_some_and(|own| self.inputs.iter().any(|input| identity(input) == Some(own)))
    }

    /// Removes an earlier run's file, and what a killed one had begun.
    pub fn clear(&self) -> io::Result<()> {
        remove(&self.staging_path())?;
        if self.obstacle().is_some() { Ok(()) } else { remove(&self.path) }
    }

    /// Writes beside the file and renames.
    pub fn write(&self, text: &str) -> io::Result<()> {
        if let Some(obstacle) = self.obstacle() {
            return Err(io::Error::other(obstacle));
        }
        let staging = self.staging_path();
        remove(&staging)?;
        let written = fs::write(&staging, self.seal.apply(text)).and_then(|()| fs::rename(&staging, &self.path));
        written.inspect_err(|_| _ = remove(&staging))
    }

    fn staging_path(&self) -> PathBuf {
        let name = [".".as_ref(), self.path.file_name().unwrap_or_default(), ".partial".as_ref()];
        self.path.with_file_name(name.into_iter().collect::<OsString>())
    }
}

/// Other runs wait until the result is dropped.
pub(super) fn lock(folder: &Path) -> io::Result<File> {
    let lock = File::open(folder)?;
    // Some network file systems have no locks on folders.
    lock.lock().ok();
    Ok(lock)
}

pub(super) fn make_and_lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    lock(folder)
}

fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
