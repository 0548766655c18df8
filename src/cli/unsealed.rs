//! The files of version 0.1, which have no checksum. They may have been edited, so they are renamed and never removed.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::folder::Target;
use super::output::RESULT;
use super::process;

const VERSION: &str = "0.1.0";
const SUFFIX: &str = "0.1";
/// Copying a folder changes the order of its files' times by less than this.
const COPYING_TIME: Duration = Duration::from_secs(2);

/// For a `result.json` or a SARIF log, which name their writer.
pub(super) fn set_aside_result(target: &Target) {
    let Some(json) = fs::read(&target.path).ok().and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok()) else {
        return;
    };
    let driver = &json["runs"][0]["tool"]["driver"];
    let is_result = json["format_version"] == 1 && json["version"] == VERSION && json["verdict"].is_string();
    let is_log = driver["name"] == "mc" && driver["version"] == VERSION;
    if (is_result || is_log) && json["checksum"].is_null() && json["properties"].is_null() {
        set_aside(target);
    }
}

/// For another file of an output folder, once the result is set aside. That was written last, so a later file is the
/// user's. A harness is what people go on editing, and so gets the benefit of any doubt.
pub(super) fn set_aside_companion(target: &Target) {
    let modified = |path: &Path| fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
    let Some(result) = modified(&renamed(&target.path.with_file_name(RESULT))) else { return };
    let is_harness = target.path.extension().is_some_and(|extension| extension == "c" || extension == "h");
    let is_generated =
        || fs::read(&target.path).is_ok_and(|text| text.starts_with(b"/*\n * Makes the program violate"));
    let is_companion = modified(&target.path)
        .is_some_and(|own| if is_harness { own <= result && is_generated() } else { own <= result + COPYING_TIME });
    if is_companion && target.obstacle().is_some() {
        set_aside(target);
    }
}

fn set_aside(target: &Target) {
    let (path, new) = (&target.path, renamed(&target.path));
    if !target.is_input() && !path.is_symlink() && fs::symlink_metadata(&new).is_err() && fs::rename(path, &new).is_ok()
    {
        process::warn(&format!("{} is from mc {SUFFIX}, and is kept as {}", path.display(), new.display()));
    }
}

fn renamed(path: &Path) -> PathBuf {
    path.with_added_extension(SUFFIX)
}
