//! The target that a program is read for, as gcc sees it. Each is little-endian, with an `int` of 32 bits.

/// The widths of `int`, `long` and pointers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize, serde::Serialize)]
#[serde(rename_all = "UPPERCASE")]
#[value(rename_all = "UPPER")]
pub enum DataModel {
    /// All three have 32 bits.
    Ilp32,
    /// `long` and pointers have 64 bits.
    #[default]
    Lp64,
}

/// What C leaves to the target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Machine {
    pub data_model: DataModel,
    pub unsigned_char: bool,
    pub(crate) processor: Processor,
    /// Whether an enum is as narrow as its values allow.
    pub(crate) short_enums: bool,
    /// The most that a member of a struct is aligned to.
    pub(crate) pack: Option<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Processor {
    #[default]
    X86,
    Arm,
    RiscV,
}

impl Machine {
    /// Those that `--target` names.
    pub(crate) const TRIPLES: [&str; 6] = [
        "x86_64-linux-gnu",
        "i686-linux-gnu",
        "aarch64-linux-gnu",
        "arm-none-eabi",
        "riscv32-unknown-elf",
        "riscv64-linux-gnu",
    ];

    pub(crate) fn of_triple(triple: &str) -> Option<Self> {
        let (name, system) = triple.split_once('-')?;
        let is_linux = ["linux", "linux-gnu", "linux-musl"].iter().any(|ending| system.ends_with(ending));
        let is_arm = (name.starts_with("arm") || name.starts_with("thumb")) && !name.contains("eb") && name != "arm64";
        let (processor, data_model) = match name {
            "x86_64" if is_linux => (Processor::X86, DataModel::Lp64),
            "i386" | "i486" | "i586" | "i686" if is_linux => (Processor::X86, DataModel::Ilp32),
            "aarch64" if is_linux || system.ends_with("elf") => (Processor::Arm, DataModel::Lp64),
            "riscv32" => (Processor::RiscV, DataModel::Ilp32),
            "riscv64" => (Processor::RiscV, DataModel::Lp64),
            _ if is_arm && system.contains("eabi") => (Processor::Arm, DataModel::Ilp32),
            _ => return None,
        };
        let short_enums = is_arm && !system.contains("linux");
        Some(Self { data_model, unsigned_char: processor != Processor::X86, processor, short_enums, pack: None })
    }

    /// The one of [`Self::TRIPLES`] with this processor and data model.
    pub(crate) fn triple(self) -> &'static str {
        let is_own = |other: Self| (other.processor, other.data_model) == (self.processor, self.data_model);
        Self::TRIPLES.into_iter().find(|triple| Self::of_triple(triple).is_some_and(is_own)).unwrap_or_default()
    }

    /// That of any scalar, as a member.
    pub(crate) fn largest_alignment(self) -> u64 {
        if (self.processor, self.data_model) == (Processor::X86, DataModel::Ilp32) { 4 } else { 16 }
    }

    pub fn pointer_bits(self) -> u8 {
        match self.data_model {
            DataModel::Ilp32 => 32,
            DataModel::Lp64 => 64,
        }
    }
}
