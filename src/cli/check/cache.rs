//! Results by the hash of what they depend on, one to a file. A file that is damaged counts as absent.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::cli::process;
use crate::cli::seal::Seal;
use crate::report::to_json;
use crate::studies::project::{Checked, Job, Standing};

/// Without a folder, nothing is kept.
pub(super) struct Cache(pub Option<PathBuf>);

#[derive(Deserialize, Serialize)]
struct Entry {
    key: String,
    placed_key: String,
    result: Checked,
}

/// A hash of this executable, which tells apart builds that have one version number.
pub(super) fn build() -> std::io::Result<String> {
    Ok(format!("{:02x?}", Sha256::digest(fs::read(std::env::current_exe()?)?)))
}

impl Cache {
    /// A result that names no place stays valid when lines move.
    pub fn get(&self, job: &Job) -> Option<Checked> {
        let bytes = fs::read(self.0.as_ref()?.join(format!("{}.json", job.key)))
            .ok()
            .filter(|bytes| Seal::of(".json").is_intact(bytes))?;
        let Entry { key, placed_key, result } = serde_json::from_slice(&bytes).ok()?;
        let names_no_place =
            result.verdict == Standing::True || result.reason.as_ref().is_some_and(|reason| !reason.contains(':'));
        (key == job.key && (names_no_place || placed_key == job.placed_key)).then_some(result)
    }

    pub fn put(&self, job: &Job, result: Checked) -> Checked {
        let entry = Entry { key: job.key.clone(), placed_key: job.placed_key.clone(), result };
        let write = |folder: &PathBuf| {
            fs::create_dir_all(folder)?;
            let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
            file.write_all(Seal::of(".json").apply(&to_json(&entry)).as_bytes())?;
            file.persist(folder.join(format!("{}.json", job.key))).map(drop).map_err(|error| error.error)
        };
        if let Some((folder, Err(error))) = self.0.as_ref().map(|folder| (folder, write(folder))) {
            static WARNING: std::sync::Once = std::sync::Once::new();
            WARNING.call_once(|| process::warn(&format!("cannot write to {}: {error}", folder.display())));
        }
        entry.result
    }
}
