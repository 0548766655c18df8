//! The folder of `--dump-smt`.

use std::fs;
use std::io;
use std::path::PathBuf;

use super::folder::Target;
use super::seal::Seal;
use crate::task::Diagnostic;

pub(super) struct Dump {
    folder: PathBuf,
    inputs: Vec<PathBuf>,
}

impl Dump {
    /// Removes the obligations of an earlier run, which must not pass for this one's.
    pub fn begin(folder: PathBuf, inputs: Vec<PathBuf>) -> Result<Self, Diagnostic> {
        let dump = Self { folder, inputs };
        let clear = || {
            fs::create_dir_all(&dump.folder)?;
            for entry in fs::read_dir(&dump.folder)? {
                let name = entry?.file_name().to_string_lossy().into_owned();
                if name.starts_with("obligation-") && name.ends_with(".smt2") {
                    dump.file(&name).clear()?;
                }
            }
            Ok(())
        };
        clear().map_err(|error| dump.fault(&error))?;
        Ok(dump)
    }

    pub fn write(&self, scripts: &[String]) -> Result<(), Diagnostic> {
        let digits = scripts.len().to_string().len();
        let write =
            |(script, number): (&String, usize)| self.file(&format!("obligation-{number:0digits$}.smt2")).write(script);
        scripts.iter().zip(1..).try_for_each(write).map_err(|error| self.fault(&error))
    }

    fn file(&self, name: &str) -> Target<'_> {
        Target { path: self.folder.join(name), seal: Seal::of(name), inputs: &self.inputs }
    }

    fn fault(&self, error: &io::Error) -> Diagnostic {
        Diagnostic::new(format!("cannot write the obligations to {}: {error}", self.folder.display()))
    }
}
