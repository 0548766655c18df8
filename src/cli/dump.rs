//! The folder of `--dump-smt`.

use std::fs;
use std::io;
use std::path::PathBuf;

use super::folder::{self, Target};
use super::process;
use super::seal::Seal;
use crate::task::Diagnostic;

pub(super) struct Dump {
    folder: PathBuf,
    inputs: Vec<PathBuf>,
}

impl Dump {
    /// Removes the obligations of an earlier run, which must not pass for this one's. It is an error if a file of the
    /// user's is named like one.
    pub fn begin(folder: PathBuf, inputs: Vec<PathBuf>) -> Result<Self, Diagnostic> {
        let dump = Self { folder, inputs };
        let fault = |error| Diagnostic::new(dump.fault(&error));
        let _lock = folder::make_and_lock(&dump.folder).map_err(fault)?;
        let files = dump.files().map_err(fault)?;
        if let Some((file, obstacle)) = files.iter().find_map(|file| Some((file, file.obstacle()?))) {
            return Err(Diagnostic::new(format!("will not replace {}: {obstacle}", file.path.display()))
                .with_help("move it away, or choose another folder for --dump-smt"));
        }
        files.iter().try_for_each(Target::clear).map_err(fault)?;
        Ok(dump)
    }

    /// Writes all of them or none, since some of the obligations prove nothing. A failure does not cost the verdict.
    pub fn write(&self, scripts: &[String]) {
        let clear = || self.files()?.iter().try_for_each(Target::clear);
        let digits = scripts.len().to_string().len();
        let write = |(script, number)| self.file(&format!("obligation-{number:0digits$}.smt2")).write(script);
        let written = folder::make_and_lock(&self.folder).and_then(|_lock| {
            // Another run may have ended meanwhile.
            clear()?;
            scripts.iter().map(String::as_str).zip(1_usize..).try_for_each(write).inspect_err(|_| _ = clear())
        });
        if let Err(error) = written {
            process::warn(&self.fault(&error));
        }
    }

    /// Those in the folder that are named like an obligation.
    fn files(&self) -> io::Result<Vec<Target<'_>>> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            let number = name.strip_prefix("obligation-").and_then(|rest| rest.strip_suffix(".smt2"));
            if number.is_some_and(|number| !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())) {
                files.push(self.file(&name));
            }
        }
        Ok(files)
    }

    fn file(&self, name: &str) -> Target<'_> {
        Target { path: self.folder.join(name), seal: Seal::of(name), inputs: &self.inputs }
    }

    fn fault(&self, error: &io::Error) -> String {
        format!("cannot write the obligations to {}: {error}", self.folder.display())
    }
}
