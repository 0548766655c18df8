//! Finds or installs a Z3 that the `z3` crate works with.
//!
//! The system's Z3 is never used: old ones link without a warning and then crash.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::time::UNIX_EPOCH;

const Z3_WHEEL: &str = "z3-solver==5.5.0.0";
const Z3_FOLDER: &str = "z3-5.5.0";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=MC_Z3_DIR");
    let libraries = library_folder().unwrap_or_else(|cause| {
        eprintln!("error: {cause}");
        eprintln!("Install Python 3 with pip, or set MC_Z3_DIR to a folder that holds Z3 5.3 or later.");
        process::exit(1);
    });
    let libraries = libraries.display();
    println!("cargo::rerun-if-changed={libraries}/libz3.so");
    println!("cargo::rustc-link-search=native={libraries}");
    println!("cargo::rustc-link-arg=-Wl,-rpath,$ORIGIN/../lib:{libraries}");
    // An rpath does not pass on to dependent crates; they read DEP_MC_Z3_LIB_DIR.
    println!("cargo::metadata=lib_dir={libraries}");
}

fn library_folder() -> Result<PathBuf, String> {
    let root = match env::var_os("MC_Z3_DIR") {
        Some(folder) => PathBuf::from(folder),
        None => installed_wheel()?.join("z3"),
    };
    [root.join("lib"), root.join("bin"), root.clone()]
        .into_iter()
        .find(|folder| folder.join("libz3.so").exists())
        .ok_or_else(|| format!("no libz3.so in {}", root.display()))
}

fn installed_wheel() -> Result<PathBuf, String> {
    let data = env::var_os("XDG_DATA_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".local/share")))
        .ok_or("neither XDG_DATA_HOME nor HOME is set")?;
    let folder = data.join("mc").join(Z3_FOLDER);
    if !folder.exists() {
        install_wheel(&folder)?;
    }
    Ok(folder)
}

/// Installs beside `folder` and renames, so that a broken or concurrent build leaves no half of a Z3.
fn install_wheel(folder: &Path) -> Result<(), String> {
    let staging = folder.with_file_name(format!("{Z3_FOLDER}-partial-{}", process::id()));
    let status = Command::new("python3")
        .args(["-m", "pip", "install", "--quiet", "--no-deps", "--only-binary=:all:", "--target"])
        .arg(&staging)
        .arg(Z3_WHEEL)
        .status()
        .map_err(|error| format!("cannot run python3: {error}"))?;
    // Cargo would take a library that is newer than this script's start for a change, and build everything twice.
    File::open(staging.join("z3/lib/libz3.so")).and_then(|library| library.set_modified(UNIX_EPOCH)).ok();
    let installed = status.success() && (fs::rename(&staging, folder).is_ok() || folder.exists());
    fs::remove_dir_all(&staging).ok();
    if installed { Ok(()) } else { Err(format!("pip could not install {Z3_WHEEL} into {}", folder.display())) }
}
