//! The checksum that ends each file of ours. It tells them from the user's files, and from those that were edited.

use sha2::{Digest, Sha256};

/// Where the checksum stands in one format.
#[derive(Clone, Copy)]
pub(super) struct Seal {
    /// The end of the text, which gives way to the seal.
    closing: &'static str,
    before: &'static str,
    after: &'static str,
}

const DIGITS: usize = 64;

impl Seal {
    const OBJECT: Self = Self { closing: "\n}\n", before: ",\n  \"checksum\": \"", after: "\"\n}\n" };
    /// A list has no fields, so its last row holds the checksum.
    const ROWS: Self = Self { closing: "\n  }\n]\n", before: ",\n    \"checksum\": \"", after: "\"\n  }\n]\n" };
    pub const SARIF: Self =
        Self { closing: "\n}\n", before: ",\n  \"properties\": { \"checksum\": \"", after: "\" }\n}\n" };

    /// For a file of the output folder or of the manual.
    pub fn of(name: &str) -> Self {
        let line = |before, after| Self { closing: "", before, after };
        match name.rsplit('.').next() {
            _ if name == "compare.json" => Self::ROWS,
            Some("json") => Self::OBJECT,
            Some("html" | "graphml") => line("<!-- mc checksum ", " -->\n"),
            Some("c" | "h" | "dot") => line("/* mc checksum ", " */\n"),
            // Older readers of lcov's format know no comments, so this is a test without records.
            Some("info") => line("TN:mc_checksum_", "\n"),
            Some("smt2") => line("; mc checksum ", "\n"),
            Some("1") => line(".\\\" mc checksum ", "\n"),
            _ => line("# mc checksum ", "\n"),
        }
    }

    pub fn of_json(text: &str) -> Self {
        if text.starts_with('[') { Self::ROWS } else { Self::OBJECT }
    }

    pub fn apply(self, text: &str) -> String {
        let body = text.strip_suffix(self.closing).expect("the seal is for this format");
        [body, self.before, &checksum(body.as_bytes()), self.after].concat()
    }

    pub fn is_intact(self, bytes: &[u8]) -> bool {
        let Some(rest) = bytes.strip_suffix(self.after.as_bytes()) else { return false };
        let Some((rest, digits)) = rest.split_last_chunk::<DIGITS>() else { return false };
        rest.strip_suffix(self.before.as_bytes()).is_some_and(|body| checksum(body).as_bytes() == digits)
    }
}

fn checksum(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
