//! `certificate.json`: a proof, with the question that it answers.

use serde::{Deserialize, Serialize};

use crate::kernel::check::Certificate;
use crate::task::Diagnostic;
use crate::verify::Source;

const FORMAT_VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
pub(crate) struct CertificateFile {
    format_version: u32,
    version: String,
    /// Those of `mc verify`.
    pub arguments: Vec<String>,
    pub files: Vec<Source>,
    pub proof: Certificate,
}

#[derive(Deserialize)]
struct Header {
    format_version: u32,
}

impl CertificateFile {
    pub(super) fn new(arguments: Vec<String>, files: Vec<Source>, proof: Certificate) -> Self {
        Self { format_version: FORMAT_VERSION, version: env!("CARGO_PKG_VERSION").into(), arguments, files, proof }
    }

    pub fn parse(name: &str, text: &str) -> Result<Self, Diagnostic> {
        let damaged = |error| Diagnostic::new(format!("{name} is no certificate, or is damaged: {error}"));
        match serde_json::from_str::<Header>(text).map_err(damaged)?.format_version {
            FORMAT_VERSION => serde_json::from_str(text).map_err(damaged),
            other => Err(Diagnostic::new(format!(
                "{name} has format {other}, and this version of mc reads format {FORMAT_VERSION}"
            ))),
        }
    }

    /// All on one line, since proofs can be large.
    pub(super) fn text(&self) -> String {
        let text = serde_json::to_string(self).expect("every key is a string");
        format!("{{\n  {}\n}}\n", &text[1..text.len() - 1])
    }
}
