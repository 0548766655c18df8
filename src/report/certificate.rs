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
    pub invocation: Invocation,
    pub files: Vec<Source>,
    pub proof: Certificate,
}

/// How `mc verify` was run. Its arguments say what the program and the property are.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Invocation {
    pub directory: String,
    pub arguments: Vec<String>,
}

#[derive(Deserialize)]
struct Header {
    format_version: u32,
}

impl CertificateFile {
    pub(super) fn new(invocation: Invocation, files: Vec<Source>, proof: Certificate) -> Self {
        Self { format_version: FORMAT_VERSION, version: env!("CARGO_PKG_VERSION").into(), invocation, files, proof }
    }

    /// The checksum is not looked at: an editor may have changed the line ends, and the proof is checked anyway.
    pub fn parse(name: &str, text: &str) -> Result<Self, Diagnostic> {
        let text = text.trim_start_matches('\u{feff}');
        let damaged = |error| {
            Diagnostic::new(format!("{name} is not a certificate, or is damaged: {error}"))
                .with_help("give the certificate.json that mc verify writes for TRUE")
        };
        match serde_json::from_str::<Header>(text).map_err(damaged)?.format_version {
            FORMAT_VERSION => serde_json::from_str(text).map_err(damaged),
            other => Err(Diagnostic::new(format!(
                "{name} has format {other}, and this version of mc reads format {FORMAT_VERSION}"
            ))
            .with_help("use the version of mc that wrote it, or run mc verify again")),
        }
    }

    /// Each field has one line, since a proof with indentation would be many times as large.
    pub(super) fn text(&self) -> String {
        fn field(name: &str, value: &impl Serialize) -> String {
            format!("  \"{name}\": {}", serde_json::to_string(value).expect("every key is a string"))
        }
        let Self { format_version, version, invocation, files, proof } = self;
        let fields = [
            field("format_version", format_version),
            field("version", version),
            field("invocation", invocation),
            field("files", files),
            field("proof", proof),
        ];
        format!("{{\n{}\n}}\n", fields.join(",\n"))
    }
}
