//! Runs a compiler within the limits, so that none of its processes outlives us.

use std::ffi::OsString;
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::kernel::frontend::{LoadError, limits};
use crate::task::{Cancel, Diagnostic};

/// Our end of the pipe on standard input closes however we end, and the watcher then kills its own process group.
const WATCHER: &str = "exec 3<&0 </dev/null; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 &";
const POLL: Duration = Duration::from_millis(20);
const MESSAGE_BYTES: u64 = 1 << 20;

pub(super) struct Output {
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// `command` is the user's own, and is read by the shell. The arguments are passed as they are.
pub(super) fn run(
    command: &str,
    arguments: &[OsString],
    directory: &Path,
    cancel: &Cancel,
) -> Result<Output, LoadError> {
    let failed = |error: io::Error| Diagnostic::new(format!("cannot run `{command}`: {error}"));
    let script = format!("{WATCHER} ulimit -v {} 2>/dev/null; {command} \"$@\" 3<&-", limits::PREPROCESSOR_KILOBYTES);
    let mut child = Command::new("/bin/sh")
        .args(["-c", &script, "sh"])
        .args(arguments)
        .current_dir(Path::new(".").join(directory))
        .env("LC_ALL", "C")
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(failed)?;
    let lifeline = child.stdin.take();
    let stdout = collect(child.stdout.take(), limits::FILE_BYTES + 1, false);
    let stderr = collect(child.stderr.take(), MESSAGE_BYTES, true);
    let deadline = Instant::now() + limits::PREPROCESSOR_TIME;
    let streams = receive(&stdout, deadline, cancel).and_then(|stdout| {
        if stdout.len() as u64 > limits::FILE_BYTES {
            return Err(limits::exceeded(format!("the preprocessor wrote more than {} MiB", limits::FILE_BYTES >> 20)));
        }
        Ok((stdout, receive(&stderr, deadline, cancel)?))
    });
    // The shell holds the streams until it exits, so after their end it has its status.
    drop(lifeline);
    let status = child.wait().map_err(failed)?;
    let (stdout, stderr) = streams?;
    Ok(Output { code: status.code(), stdout, stderr: String::from_utf8_lossy(&stderr).into_owned() })
}

fn collect(stream: Option<impl Read + Send + 'static>, most: u64, drain: bool) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        if let Some(mut stream) = stream
            && stream.by_ref().take(most).read_to_end(&mut bytes).is_ok()
            && drain
        {
            io::copy(&mut stream, &mut io::sink()).ok();
        }
        sender.send(bytes).ok();
    });
    receiver
}

fn receive(stream: &Receiver<Vec<u8>>, deadline: Instant, cancel: &Cancel) -> Result<Vec<u8>, LoadError> {
    loop {
        match stream.recv_timeout(POLL) {
            Err(RecvTimeoutError::Timeout) => cancel.check()?,
            finished => return Ok(finished.unwrap_or_default()),
        }
        if Instant::now() > deadline {
            let seconds = limits::PREPROCESSOR_TIME.as_secs();
            return Err(limits::exceeded(format!("the preprocessor ran for more than {seconds} s")));
        }
    }
}
