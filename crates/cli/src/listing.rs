//! From the arguments to the pictures' paths.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use lineament::datasets::{self, Labelled, Walk};

use crate::console::{Console, WrongCall};
use crate::input::Read;

/// The pictures among some files and folders, met one at a time.
pub struct Pictures<'a> {
    roots: std::slice::Iter<'a, PathBuf>,
    /// The current root, and whether it has given anything.
    walk: Option<(&'a Path, Walk, bool)>,
    pub passed_over: usize,
}

impl<'a> Pictures<'a> {
    pub fn new(roots: &'a [PathBuf]) -> Self {
        Self { roots: roots.iter(), walk: None, passed_over: 0 }
    }

    pub fn batch(&mut self, size: usize) -> Option<Vec<Read<PathBuf>>> {
        Some(self.take(size).collect::<Vec<_>>()).filter(|batch| !batch.is_empty())
    }
}

impl Iterator for Pictures<'_> {
    type Item = Read<PathBuf>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some((root, mut walk, fruitful)) = self.walk.take() {
                if let Some(picture) = walk.next() {
                    self.walk = Some((root, walk, true));
                    return Some(picture);
                }
                self.passed_over += walk.passed_over();
                if !fruitful {
                    return Some(Err(datasets::Error::invalid(
                        root,
                        "the folder holds no pictures",
                    )));
                }
            }
            self.walk = self.roots.next().map(|root| (root.as_path(), Walk::new(root), false));
            self.walk.as_ref()?;
        }
    }
}

/// The pictures of a folder with a sub-folder for each person, or of a `path,name` list, and how
/// many files were passed over.
pub fn labelled(source: &Path, console: &mut Console) -> Result<(Vec<Labelled>, usize)> {
    let unnamed = |what: &str| {
        let ways = "give a folder with a sub-folder for each person, or a `path,name` list";
        WrongCall(format!("{}: {what}; {ways} (`enroll` also takes `--name`)", source.display()))
    };
    if source.is_file() && datasets::is_picture(source) {
        bail!(unnamed("this picture has no name"));
    }
    if source.exists() && !source.is_dir() {
        return Ok((datasets::read_names(source)?, 0));
    }
    let people = datasets::read_people(source)?;
    let loose =
        |problem: &datasets::Error| problem.path.is_file() && problem.path.parent() == Some(source);
    match (&people.pictures[..], &people.problems[..]) {
        ([], []) => bail!("{}: the folder holds no pictures", source.display()),
        ([], problems) if problems.iter().all(loose) => {
            bail!(unnamed("its pictures have no names"))
        }
        _ => people.problems.iter().for_each(|problem| console.problem(problem)),
    }
    Ok((people.pictures, people.passed_over))
}
