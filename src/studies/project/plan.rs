//! Which functions there are, which files each needs, and what its verdict depends on.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use sha2::{Digest, Sha256};

use crate::kernel::frontend::{Definition, Reference};

/// One function to check.
pub(crate) struct Job {
    pub name: String,
    pub file: String,
    pub line: u32,
    /// Those that define what it can reach. Its own comes first.
    pub files: Vec<PathBuf>,
    /// A hash of all that its verdict depends on.
    pub key: String,
    /// The same with the places of those functions, which a failure's description depends on.
    pub placed_key: String,
    /// The positions of the other jobs whose functions name it.
    pub callers: Vec<usize>,
    /// The static functions of its file that it may call, directly or not.
    pub statics: Vec<String>,
    /// Whether it has callers, and no others can call it.
    pub is_private: bool,
}

impl Job {
    /// For a function whose result is not kept, and that no caller bears on.
    pub fn alone(name: &str, file: &str, line: u32, files: Vec<PathBuf>) -> Self {
        let (key, placed_key, callers, statics) = Default::default();
        Self { name: name.into(), file: file.into(), line, files, key, placed_key, callers, statics, is_private: false }
    }
}

/// A file's position, and that of a definition in it.
type Id = (usize, usize);

/// A file that was read: its path, its flags as text, and its definitions.
type Surveyed = (PathBuf, String, Vec<Definition>);

/// Callees come before their callers. `settings` is all else that can change a verdict.
pub(crate) fn plan(files: &[Surveyed], settings: &str) -> Vec<Job> {
    let definition = |(file, index): Id| &files[file].2[index];
    let ids =
        files.iter().enumerate().flat_map(|(file, own)| (0..own.2.len()).map(move |index| (file, index))).collect_vec();
    let externals =
        ids.iter().filter(|&&id| definition(id).is_external).map(|&id| (&*definition(id).name, id)).into_group_map();
    let has_main = |file: usize| externals.get("main").is_some_and(|all| all.iter().any(|id| id.0 == file));
    // Where several programs define a name, the nearest file that is no program of its own counts.
    let resolve = |from: usize, reference: &Reference| match reference {
        Reference::Own(index) => Some((from, *index)),
        Reference::Elsewhere(name) => {
            let rank = |id: &Id| (has_main(id.0), std::cmp::Reverse(shared_folders(&files[from].0, &files[id.0].0)));
            externals.get(&**name)?.iter().copied().min_by_key(rank)
        }
    };
    let referred =
        |id: Id| definition(id).references.iter().filter_map(|reference| resolve(id.0, reference)).collect_vec();
    let referred: FxHashMap<_, _> = ids.iter().map(|&id| (id, referred(id))).collect();
    let reachable = |start: Id| {
        let (mut found, mut next) = (IndexSet::<_, FxBuildHasher>::from_iter([start]), 0);
        while let Some(id) = found.get_index(next) {
            found.extend(&referred[id]);
            next += 1;
        }
        found
    };
    let functions = ids.iter().filter_map(|&id| Some((id, definition(id).place.as_ref()?)));
    // A header's function is checked once, with the first file that includes it.
    let functions =
        functions.unique_by(|&(id, (file, line, _))| (Path::new(file).canonicalize().ok(), line, &definition(id).name));
    let job = |(id, (file, line, _)): (Id, &(String, u32, u32))| {
        let (reached, name) = (reachable(id), definition(id).name.clone());
        let needed = reached.iter().map(|id| id.0).unique().collect_vec();
        let mut key = Sha256::new_with_prefix(format!("{settings} {name}"));
        needed.iter().for_each(|&file| key.update(format!("{:?} {}", files[file].0, files[file].1)));
        reached.iter().for_each(|&id| key.update(definition(id).digest));
        let placed = reached.iter().fold(key.clone(), |key, &id| key.chain_update(definition(id).layout));
        let [key, placed_key] =
            [key, placed].map(|key| key.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect());
        let statics = reached.iter().skip(1).filter(|other| other.0 == id.0).map(|&other| definition(other));
        let statics = statics.filter(|own| own.place.is_some() && !own.is_external);
        let statics = statics.map(|own| own.name.clone()).collect();
        let files = needed.into_iter().map(|file| files[file].0.clone()).collect();
        (
            reached.len(),
            id,
            Job {
                name,
                file: file.clone(),
                line: *line,
                files,
                key,
                placed_key,
                callers: Vec::new(),
                statics,
                is_private: false,
            },
        )
    };
    let jobs = functions.map(job).sorted_by_key(|&(size, ..)| size).collect_vec();
    let positions: FxHashMap<_, _> = jobs.iter().enumerate().map(|(position, job)| (job.1, position)).collect();
    let users = ids
        .iter()
        .flat_map(|&user| referred[&user].iter().filter(move |&&id| id != user).map(move |&id| (id, user)))
        .into_group_map();
    let with_callers = |(_, id, job): (usize, Id, Job)| {
        let (own, users) = (definition(id), users.get(&id).map_or(&[][..], Vec::as_slice));
        let callers = users.iter().filter_map(|user| positions.get(user).copied()).collect_vec();
        let is_hidden = !own.is_external && !own.is_addressed && Path::new(&job.file) == job.files[0];
        Job { is_private: is_hidden && !users.is_empty() && callers.len() == users.len(), callers, ..job }
    };
    jobs.into_iter().map(with_callers).collect()
}

/// Which jobs decide the verdict of the functions with this name: their own, and those of the callers of a private one.
pub(crate) fn needed_for(jobs: &[Job], name: Option<&str>) -> Vec<bool> {
    let mut is_needed = vec![false; jobs.len()];
    let mut pending = jobs.iter().positions(|job| name.is_none_or(|name| job.name == name)).collect_vec();
    while let Some(position) = pending.pop() {
        if !std::mem::replace(&mut is_needed[position], true) && jobs[position].is_private {
            pending.extend(&jobs[position].callers);
        }
    }
    is_needed
}

fn shared_folders(one: &Path, other: &Path) -> usize {
    one.components().zip(other.components()).take_while(|(one, other)| one == other).count()
}
