//! Writing files so that no fault leaves half of one, or a stale one beside a new result.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// Replaces an earlier run's files, which have these names, by the new ones.
///
/// The result is the first file to go and the last to come, so a folder that holds one holds a whole run's files. If a
/// file cannot be written, the others still are.
pub(super) fn replace(folder: &Path, names: &[&str], files: &[(&str, String)]) -> io::Result<()> {
    if files.is_empty() && !folder.is_dir() {
        return Ok(());
    }
    let _lock = make_and_lock(folder)?;
    for path in names.iter().rev().map(|name| folder.join(name)) {
        remove(&path)?;
        remove(&staging_path(&path))?;
    }
    let in_order = names.iter().filter_map(|name| files.iter().find(|(own, _)| own == name));
    in_order.map(|(name, text)| write_whole(&folder.join(name), text)).fold(Ok(()), Result::and)
}

/// Replaces a file that the user named, or with `None` removes it. A device, a pipe or a link is written in place.
pub(super) fn replace_file(path: &Path, text: Option<&str>) -> io::Result<()> {
    if fs::symlink_metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return text.map_or(Ok(()), |text| fs::write(path, text));
    }
    let Some(text) = text else { return remove(path) };
    let _lock = make_and_lock(std::path::absolute(path)?.parent().unwrap_or(path))?;
    remove(path).and_then(|()| write_whole(path, text))
}

/// Other runs wait until the result is dropped.
fn make_and_lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let lock = File::open(folder)?;
    // Some network file systems have no locks on folders.
    lock.lock().ok();
    Ok(lock)
}

/// Writes beside the file and renames.
fn write_whole(path: &Path, text: &str) -> io::Result<()> {
    let staging = staging_path(path);
    fs::write(&staging, text).and_then(|()| fs::rename(&staging, path)).inspect_err(|_| _ = remove(&staging))
}

fn staging_path(path: &Path) -> PathBuf {
    let name = [".".as_ref(), path.file_name().unwrap_or_default(), ".partial".as_ref()];
    path.with_file_name(name.into_iter().collect::<OsString>())
}

fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
