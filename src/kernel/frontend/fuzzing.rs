//! The passes on arbitrary bytes, without a file or a compiler.

use super::syntax::{self, SourceMap};
use super::{Checker, FrontendOptions, audit, lower, with_large_stack};
use crate::task::{Cancel, DataModel};

/// The bytes up to the first zero are a file, and the rest what a preprocessor made of it.
pub(crate) fn pre_pass(bytes: &[u8]) {
    let (source, output) = bytes.split_at(bytes.iter().position(|&byte| byte == 0).unwrap_or(0));
    let mut sources = SourceMap::default();
    let file = sources.add_file("input.c".into(), source.into(), false);
    with_large_stack(|| {
        // No file that the output names may be read.
        if let Err(fault) = syntax::parse_output(output, (file, false), |_, _| None, &mut sources)? {
            sources.diagnostic(&fault.message, fault.at);
        }
        Ok(())
    })
    .ok();
}

/// The length chooses the data model.
pub(crate) fn lowering(bytes: &[u8]) {
    let mut options = FrontendOptions::default();
    options.machine.data_model = if bytes.len().is_multiple_of(2) { DataModel::Lp64 } else { DataModel::Ilp32 };
    with_large_stack(|| {
        let mut checker = Checker::new(&options);
        let file = checker.sources.add_file("input.i".into(), bytes.into(), false);
        if syntax::parse_as_written(file, &mut checker.sources)?.and_then(|unit| checker.add_unit(&unit)).is_ok() {
            audit::audit(&lower::lower(checker.link(&options, &[])?, &options, &Cancel::default())?.0);
        }
        Ok(())
    })
    .ok();
}
