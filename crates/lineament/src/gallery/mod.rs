//! Enrolled people in one file, and their recognition with a bound on false accepts.
//!
//! ```
//! use lineament::Gallery;
//! use lineament::core::Plane;
//! use lineament::gallery::{Face, Far};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("people.db");
//! let rings = Plane::from_fn(112, 92, |row, column| ((row * row + column * column) / 9) as u8);
//! let waves = Plane::from_fn(112, 92, |row, column| (row * column / 5) as u8);
//!
//! let mut gallery = Gallery::open_or_create(&path, None)?;
//! let faces = vec![Face::new("rings", "drawn", &rings)?];
//! gallery.enroll([Ok::<_, lineament::Error>(faces)])?;
//!
//! let found = gallery.recognizer()?.identify(&[rings, waves], 1, Far::default())?;
//! assert_eq!(found[0].name.as_deref(), Some("rings"));
//! assert_eq!(found[1].name, None);
//! # Ok::<(), lineament::Error>(())
//! ```

mod cache;
mod face;
mod far;
mod file;
mod model;
mod pairs;
mod problem;
mod recognizer;
mod repeats;
mod store;
mod strangers;
mod textures;

use std::path::{Path, PathBuf};

use lineament_classify::Committee;
use lineament_core::{AsGrey, Descriptor, Plane, parallel};
use rusqlite::Connection;
use serde::Serialize;

pub use face::Face;
pub use far::Far;
use model::Model;
pub use pairs::{Verdict, verify};
pub use problem::Problem;
use problem::{Failure, Outcome};
pub use recognizer::{Candidate, Identity, Recognizer};
use repeats::Earlier;
use store::Store;

use crate::recipe::{Method, Role};
use crate::sample::spread;
use crate::{Error, Recipe, Result, Supervision};

/// A gallery file. Each change is one transaction, and waits for any other process's to end.
#[derive(Debug)]
pub struct Gallery {
    path: PathBuf,
    connection: Connection,
    recipe: Recipe,
    /// Whether the recipe was asked for, rather than found in the file.
    insists: bool,
}

/// An enrolled person.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Person {
    /// The name.
    pub name: String,
    /// The number of pictures.
    pub images: usize,
}

/// What an enrolment did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize)]
#[non_exhaustive]
pub struct Enrolment {
    /// The faces that were added.
    pub added: usize,
    /// The faces that were passed over, because the person had that picture.
    pub repeated: usize,
}

impl Gallery {
    /// Up to this many pictures, every change fits the model anew, so answers depend only on who
    /// is enrolled. Past it the model stays fixed until [`refit`](Self::refit).
    pub const EXACT_UP_TO: usize = Committee::MOST_SAMPLES;

    /// Opens a gallery that exists. A read-only file can be listed and identified against.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        file::connect(path).and_then(|file| Self::new(path, file, None)).map_err(|e| e.at(path))
    }

    /// Opens a gallery, or makes an empty one that only its owner can read.
    ///
    /// With no recipe it keeps its own, or starts with `default`. A recipe other than its own is
    /// refused unless it is empty.
    pub fn open_or_create(path: impl AsRef<Path>, recipe: Option<&Recipe>) -> Result<Self> {
        let (path, default) = (path.as_ref(), Recipe::named("default")?);
        let connection = file::create(path, recipe.map_or(Ok(&default), suitable)?);
        connection.and_then(|file| Self::new(path, file, recipe)).map_err(|e| e.at(path))
    }

    fn new(path: &Path, connection: Connection, wanted: Option<&Recipe>) -> Outcome<Self> {
        let recipe = agreed(&Store::read(&connection)?, wanted)?;
        Ok(Self { path: path.into(), connection, recipe, insists: wanted.is_some() })
    }

    fn read<T>(&self, work: impl FnOnce(Store<'_>) -> Outcome<T>) -> Result<T> {
        Store::read(&self.connection).and_then(work).map_err(|failure| failure.at(&self.path))
    }

    fn write<T>(&self, work: impl FnOnce(&mut Store<'_>) -> Outcome<T>) -> Result<T> {
        let commit = |mut store: Store<'_>| {
            let done = work(&mut store)?;
            parallel::checkpoint()?;
            store.sql.commit()?;
            Ok(done)
        };
        Store::write(&self.connection).and_then(commit).map_err(|failure| failure.at(&self.path))
    }

    /// The recipe.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// Everyone, in the order of their names' code points.
    pub fn people(&self) -> Result<Vec<Person>> {
        self.read(|Store { roster, .. }| {
            let counts = roster.entries.chunk_by(|a, b| a.person == b.person).map(<[_]>::len);
            Ok(roster
                .names
                .into_iter()
                .zip(counts)
                .map(|(name, images)| Person { name, images })
                .collect())
        })
    }

    /// All faces, or `at_most` of them evenly spread over the people.
    pub fn faces(&self, at_most: usize) -> Result<Vec<Face>> {
        self.read(|store| {
            let entries = &store.roster.entries;
            spread(entries.len(), at_most).map(|at| store.face(&entries[at])).collect()
        })
    }

    /// Whether faces were added to a fixed model, which a [`refit`](Self::refit) would learn from.
    pub fn is_stale(&self) -> Result<bool> {
        self.read(|store| Ok(store.unfitted()? > 0))
    }

    /// Loads the model. If another version of Lineament stored it, it is fitted anew in memory.
    pub fn recognizer(&self) -> Result<Recognizer> {
        self.read(|store| {
            if store.roster.names.is_empty() {
                return Err(Problem::Empty.into());
            }
            let (model, templates) = match store.model()? {
                Some(model) => (model, store.templates()?),
                None => Model::fit(&store)?,
            };
            Recognizer::new(model, &templates, store.roster).map_err(Failure::damaged)
        })
    }

    /// Adds faces, which come in batches so that they need not all be in memory. An error from
    /// any batch leaves the gallery as it was.
    pub fn enroll<E: From<Error>>(
        &mut self,
        batches: impl IntoIterator<Item = Result<Vec<Face>, E>>,
    ) -> Result<Enrolment, E> {
        let mut refusal = None;
        let mut batches =
            batches.into_iter().map(|batch| batch.map_err(|e| refusal = Some(e)).ok());
        let done = self.enroll_from(&mut batches);
        drop(batches);
        refusal.map_or_else(|| Ok(done?), Err)
    }

    /// A batch of `None` calls the enrolment off.
    fn enroll_from(
        &self,
        batches: &mut dyn Iterator<Item = Option<Vec<Face>>>,
    ) -> Result<Enrolment> {
        self.write(|store| {
            store.recipe = agreed(store, self.insists.then_some(&self.recipe))?;
            let fixed = store.model()?.filter(|model| model.fixed);
            let (mut enrolment, mut first) = (Enrolment::default(), i64::MAX);
            let mut earlier = Earlier::default();
            for batch in batches {
                parallel::checkpoint()?;
                for face in batch.ok_or(lineament_core::Error::Interrupted)? {
                    let id =
                        if earlier.holds(store, &face)? { None } else { store.insert(&face)? };
                    first = id.map_or(first, |id| id.min(first));
                    *if id.is_some() { &mut enrolment.added } else { &mut enrolment.repeated } += 1;
                }
            }
            if enrolment.added == 0 {
                return Ok(enrolment);
            }
            store.seal()?;
            let Some(model) = fixed else { return fit(store).map(|()| enrolment) };
            let new: Vec<_> =
                store.roster.entries.iter().filter(|e| e.id >= first).copied().collect();
            store.add_templates(&model.encoder.templates(store, &new)?)?;
            store.sql.execute("UPDATE gallery SET unfitted = unfitted + ?", [new.len() as i64])?;
            Ok(enrolment)
        })
    }

    /// Erases a person from the faces, the model and the file's unused space, and says how many
    /// pictures that was. Even a fixed model is fitted anew if it learned from them.
    ///
    /// It also works on a gallery whose model or other faces are damaged, so that it can mend one.
    pub fn remove(&mut self, name: &str) -> Result<usize> {
        let name = face::tidy(name);
        let erased = self.write(|store| {
            store.roster.person(&name).ok_or_else(|| Problem::UnknownPerson(name.clone()))?;
            let model = unless_damaged(store.model())?.flatten();
            let stays = model.is_some_and(|m| m.fixed && !m.learned_from.contains(&name));
            let erased = store.sql.execute("DELETE FROM faces WHERE name = ?", [&name])?;
            store.seal()?;
            if stays && store.roster.entries.len() > Self::EXACT_UP_TO {
                store.sql.execute("DELETE FROM templates WHERE name = ?", [&name])?;
            } else {
                unless_damaged(fit(store))?;
            }
            Ok(erased)
        })?;
        // Deleted rows are zeroed already. Rewriting the file also drops the stray copies that
        // SQLite leaves when it moves rows; if there is no room for that, the removal still stands.
        let _ = self.connection.execute_batch("VACUUM");
        Ok(erased)
    }

    /// Fits the model anew from the stored faces, with the same recipe or another.
    pub fn refit(&mut self, recipe: Option<&Recipe>) -> Result<()> {
        self.recipe = self.write(|store| {
            if let Some(recipe) = recipe {
                store.recipe = suitable(recipe)?.clone();
                store.seal()?;
            }
            fit(store).map(|()| store.recipe.clone())
        })?;
        Ok(())
    }
}

fn unless_damaged<T>(outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Err(Failure::Problem(Problem::Damaged(_))) => Ok(None),
        other => other.map(Some),
    }
}

/// Passes a recipe that can describe a stored face, so that no file is left with one that cannot.
fn suitable(recipe: &Recipe) -> Result<&Recipe> {
    let mut trial = recipe.clone();
    let learners =
        trial.features.iter_mut().filter(|part| matches!(part.method.role(), Role::Learner));
    learners.for_each(|part| part.method = Method::Pixels);
    let crop =
        Plane::from_fn(face::SIZE.rows, face::SIZE.columns, |row, column| (row * column) as u8);
    let described =
        trial.describer(&[&crop], Supervision::None).and_then(|it| it.describe(crop.as_grey()));
    described.map(|_| recipe).map_err(|error| Error::Recipe {
        origin: recipe.name.clone(),
        problem: format!(
            "it cannot describe a gallery's faces of {}: {}",
            face::SIZE,
            error.cause()
        ),
    })
}

/// The recipe to go on with.
fn agreed(store: &Store<'_>, wanted: Option<&Recipe>) -> Outcome<Recipe> {
    let Some(wanted) = wanted else { return Ok(store.recipe.clone()) };
    let mut renamed = store.recipe.clone();
    (renamed.name, renamed.about) = (wanted.name.clone(), wanted.about.clone());
    match store.roster.names.is_empty() || renamed == *wanted {
        true => Ok(wanted.clone()),
        false => Err(Problem::OtherRecipe(store.recipe.name.clone()).into()),
    }
}

/// Replaces the stored model with that of the stored faces.
fn fit(store: &Store<'_>) -> Outcome<()> {
    store.forget_model()?;
    if store.roster.names.is_empty() {
        return Ok(());
    }
    let (model, templates) = Model::fit(store)?;
    store.save_model(&model)?;
    store.add_templates(&templates)
}
