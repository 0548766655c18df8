//! The `mc` command as scripts and people meet it.

mod builds;
mod certificates;
mod compare;
mod compatibility;
mod contracts;
mod coverage;
mod faults;
mod files;
mod harnesses;
mod layers;
mod manual;
mod output;
mod projects;
mod runs;
mod scoring;
mod structure;
mod tasks;
mod threads;
mod validators;
mod witnesses;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

const SAFE: &str =
    "void reach_error(void); int main(void) { int i = 0; while (i < 3) i++; if (i != 3) reach_error(); }";
const FAILING: &str = "void reach_error(void);\nint __VERIFIER_nondet_int(void);\n\
    int main(void) {\n  int x = __VERIFIER_nondet_int();\n  if (x == 7)\n    reach_error();\n}\n";
/// Safe if Collatz sequences are short, which no engine can show.
const HARD: &str = "void reach_error(void); unsigned long long __VERIFIER_nondet_ulonglong(void);
    int main(void) {
      unsigned long long x = __VERIFIER_nondet_ulonglong() % 1000000000000 + 1;
      for (int steps = 0; x != 1; steps++) { if (steps > 100000) reach_error(); x = x % 2 ? 3 * x + 1 : x / 2; }
    }";

/// A working folder that holds `safe.c`, `failing.c` and `hard.c`.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        for (name, text) in [("safe.c", SAFE), ("failing.c", FAILING), ("hard.c", HARD)] {
            project.write(name, text);
        }
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// A shell command, with `mc` on the path.
    fn command(&self, script: &str) -> Command {
        let binaries = PathBuf::from(env!("CARGO_BIN_EXE_mc")).with_file_name("");
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(self.0.path());
        command.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
        for variable in ["NO_COLOR", "CLICOLOR_FORCE", "RUST_LOG"] {
            command.env_remove(variable);
        }
        command
    }

    fn run(&self, script: &str) -> Run {
        self.command(script).output().unwrap().into()
    }

    /// Compiles and runs a harness as its first comment says, and gives what that prints.
    fn run_harness(&self, harness: &str) -> String {
        self.run(self.read(harness).lines().nth(2).unwrap().trim_start_matches(" *")).stderr
    }
}

#[derive(Debug)]
struct Run {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }
}

impl Run {
    #[track_caller]
    fn ends(&self, verdict: &str, code: i32) -> &Self {
        let expected = format!("Verification result: {verdict}");
        assert_eq!((self.stdout.lines().last(), self.code), (Some(&*expected), Some(code)), "{self:#?}");
        self
    }

    #[track_caller]
    fn is_refused(&self, message: &str) {
        assert!(self.code == Some(2) && self.stdout.is_empty() && self.stderr.contains(message), "{self:#?}");
    }
}
