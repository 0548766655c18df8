//! The target that a program is read for: x86 Linux as gcc sees it.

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
}

impl Machine {
    pub fn pointer_bits(self) -> u8 {
        match self.data_model {
            DataModel::Ilp32 => 32,
            DataModel::Lp64 => 64,
        }
    }
}
