//! The headers that we give the preprocessor, in a temporary folder.

use std::fmt::Write;
use std::path::Path;

use tempfile::TempDir;

use crate::kernel::frontend::{HEADER, HEADER_NAME};
use crate::task::{DataModel, Machine, Processor};

/// The one that comes before every file. It defines `__MC__`, and fails if the preprocessor is for another machine.
pub(super) const MACHINE_CHECK: &str = "mc-machine.h";
const FOLDER_PREFIX: &str = "mc-include-";
const MISMATCH: &str = "mc-mismatch: ";

/// With `-O`, glibc's headers replace calls by inline code, tables and `_chk` builtins that mean the same. This keeps
/// the calls, which have models, and leaves `__OPTIMIZE__` and `_FORTIFY_SOURCE` for the program to see.
const PLAIN_LIBRARY: &str = "#include_next <features.h>
#undef __USE_EXTERN_INLINES
#undef __USE_FORTIFY_LEVEL
#define __USE_FORTIFY_LEVEL 0
#define __NO_CTYPE 1
";

pub(super) fn folder(machine: Machine, is_optimised: bool) -> std::io::Result<TempDir> {
    let folder = tempfile::Builder::new().prefix(FOLDER_PREFIX).tempdir()?;
    let write = |name, text: &str| std::fs::write(folder.path().join(name), text);
    write(HEADER_NAME, HEADER)?;
    write(MACHINE_CHECK, &machine_check(machine))?;
    if is_optimised {
        write("features.h", PLAIN_LIBRARY)?;
    }
    Ok(folder)
}

pub(super) fn is_own(path: &Path) -> bool {
    path.parent().and_then(Path::file_name).is_some_and(|folder| folder.to_string_lossy().starts_with(FOLDER_PREFIX))
}

/// What the machine check found, if the preprocessor's messages say that it failed.
pub(super) fn mismatch(messages: &str) -> Option<&str> {
    messages.split_once(MISMATCH)?.1.lines().next()
}

/// Headers choose their types by these macros, so with other values `uint64_t` need not have 64 bits.
fn machine_check(machine: Machine) -> String {
    let word = machine.pointer_bits() / 8;
    let long_double = if machine.data_model == DataModel::Lp64 { 16 } else { 12 };
    let sizes = [
        ("POINTER", word),
        ("LONG", word),
        ("INT", 4),
        ("SHORT", 2),
        ("LONG_LONG", 8),
        ("WCHAR_T", 4),
        ("DOUBLE", 8),
        ("LONG_DOUBLE", long_double),
    ];
    let mut text = String::from("#define __MC__ 1\n");
    let mut refuse = |condition: &str, finding: &str| {
        writeln!(text, "#if {condition}\n#error {MISMATCH}{finding}\n#endif").ok();
    };
    for (name, bytes) in sizes.into_iter().filter(|size| size.0 != "LONG_DOUBLE" || machine.processor == Processor::X86)
    {
        let name = format!("__SIZEOF_{name}__");
        refuse(&format!("defined {name} && {name} != {bytes}"), &format!("{name} is not {bytes}"));
    }
    refuse(
        "defined __BYTE_ORDER__ && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__",
        "the byte order is not little-endian",
    );
    if machine.unsigned_char {
        refuse("defined __GNUC__ && !defined __CHAR_UNSIGNED__", "char is signed");
    } else {
        refuse("defined __CHAR_UNSIGNED__", "char is unsigned");
    }
    text
}
