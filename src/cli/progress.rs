//! One line on the terminal that says how a long search is getting on.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::coverage::Items;
use crate::report;
use crate::verify::Subject;

/// A shorter run shows nothing.
const QUIET_TIME: Duration = Duration::from_secs(1);
const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
/// Measuring a large program is not free, so each pause lasts this many times as long as the last measurement.
const PAUSE_FACTOR: u32 = 100;

/// The line is cleared when this is dropped.
pub(super) struct Progress {
    start: Instant,
    /// `None` if nothing is to be shown.
    next_update: Option<Instant>,
    shown: Option<ProgressBar>,
    items: Option<Items>,
}

impl Progress {
    pub fn new(quiet: bool) -> Self {
        let is_wanted = !quiet && io::stderr().is_terminal() && !tracing::enabled!(tracing::Level::INFO);
        let start = Instant::now();
        Self { start, next_update: is_wanted.then(|| start + QUIET_TIME), shown: None, items: None }
    }

    pub fn update(&mut self, subject: &Subject) {
        let mut items = self.items.take();
        self.show(|elapsed| {
            report::progress(subject, items.get_or_insert_with(|| Items::of(&subject.program)), elapsed)
        });
        self.items = items;
    }

    /// Makes the message, from the time so far, only when one is due.
    pub fn show(&mut self, message: impl FnOnce(Duration) -> String) {
        let now = Instant::now();
        if self.next_update.is_none_or(|next| now < next) {
            return;
        }
        let line = self.shown.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {wide_msg}").expect("the template is well-formed");
            ProgressBar::new_spinner().with_style(style)
        });
        line.set_message(message(self.start.elapsed()));
        line.tick();
        self.next_update = Some(now + SHORTEST_PAUSE.max(now.elapsed() * PAUSE_FACTOR));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.shown.iter().for_each(ProgressBar::finish_and_clear);
    }
}
