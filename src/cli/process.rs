//! The process's streams, signals and end.

use std::io::{self, IsTerminal, Write};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXCPU, SIGXFSZ};
use signal_hook::iterator::Signals;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::EnvFilter;

use crate::task::{Cancel, Stop};

/// Some callers send each signal twice, to the process and to its group.
const ECHO_TIME: Duration = Duration::from_secs(1);

/// Prints to standard output, with styles only if it is a terminal that wants them. A closed pipe is no error.
pub(super) fn print(text: &str) {
    let mut stream = anstream::stdout().lock();
    if let Err(error) = stream.write_all(text.as_bytes()).and_then(|()| stream.flush())
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        warn(&format!("cannot write to standard output: {error}"));
    }
}

pub(super) fn print_error(text: &str) {
    anstream::stderr().write_all(text.as_bytes()).ok();
}

pub(super) fn warn(message: &str) {
    print_error(&format!("mc: warning: {message}\n"));
}

pub(super) fn start_logging(verbosity: u8, quiet: bool) {
    let level = match verbosity {
        0 if quiet => LevelFilter::ERROR,
        0 => LevelFilter::WARN,
        1 => LevelFilter::INFO,
        2 => LevelFilter::DEBUG,
        _ => LevelFilter::TRACE,
    };
    let own = format!("mc={level}").parse().expect("a level makes a directive");
    let filter = EnvFilter::builder().with_default_directive(own).from_env_lossy();
    let has_colours = anstream::stderr().current_choice() != anstream::ColorChoice::Never && io::stderr().is_terminal();
    let logger = tracing_subscriber::fmt().with_env_filter(filter).with_writer(io::stderr).with_ansi(has_colours);
    logger.with_timer(tracing_subscriber::fmt::time::uptime()).log_internal_errors(false).init();
}

/// A flag that Ctrl-C and its kin set from now on, in place of ending the process. A later one does end it.
pub(super) fn catch_interrupts() -> Cancel {
    let interrupt = Cancel::default();
    let flag = interrupt.clone();
    let listen = move |mut signals: Signals| {
        let mut first = None;
        for signal in &mut signals {
            match signal {
                // The write that passed the file size limit fails, which is reported where it is made.
                SIGXFSZ => {}
                SIGXCPU => flag.request(Stop::CpuLimit),
                _ if first.get_or_insert_with(Instant::now).elapsed() > ECHO_TIME => {
                    signal_hook::low_level::emulate_default_handler(signal).ok();
                }
                _ => flag.request(Stop::Interrupted),
            }
        }
    };
    let listener = Signals::new([SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGXFSZ])
        .and_then(|signals| thread::Builder::new().name("signals".into()).spawn(move || listen(signals)));
    if let Err(error) = listener {
        warn(&format!("cannot listen for signals: {error}"));
    }
    interrupt
}

/// Runs no destructor: Z3's would free what a search that is still winding down uses.
pub(super) fn exit(code: u8) -> ! {
    io::stdout().flush().ok();
    signal_hook::low_level::exit(code.into())
}
