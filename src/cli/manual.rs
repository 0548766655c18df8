//! `mc manual`.

use std::io;
use std::path::Path;

use super::folder::{self, Target};
use super::seal::Seal;
use crate::task::Diagnostic;

/// Writes a page for the command and for each below it, or none if another's page is in the way.
pub(super) fn write(command: clap::Command, folder: &Path) -> Result<(), Diagnostic> {
    let failed = |error: io::Error| Diagnostic::new(format!("cannot write to {}: {error}", folder.display()));
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let (mut pending, mut pages) = (vec![command], Vec::new());
    while let Some(command) = pending.pop() {
        pending.extend(command.get_subcommands().filter(|inner| !inner.is_hide_set()).cloned());
        let (page, mut text) = (clap_mangen::Man::new(command), Vec::new());
        page.render(&mut text).map_err(failed)?;
        let name = page.get_filename();
        let target = Target { path: folder.join(&name), seal: Seal::of(&name), inputs: &[] };
        if let Some(obstacle) = target.obstacle() {
            let message = format!("will not replace {}: {obstacle}", target.path.display());
            return Err(Diagnostic::new(message).with_help("remove it, or choose another folder"));
        }
        pages.push((target, text));
    }
    let _lock = folder::make_and_lock(folder).map_err(failed)?;
    pages.iter().try_for_each(|(target, text)| target.write(&String::from_utf8_lossy(text))).map_err(failed)
}
