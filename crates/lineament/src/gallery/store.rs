//! The record in the file: the recipe and the faces.

use lineament_core::{Plane, Size};
use rusqlite::{Connection, Transaction, TransactionBehavior, params};

use super::face::{Face, SIZE};
use super::file;
use super::problem::{Failure, Outcome};
use crate::Recipe;

pub(super) fn checksum<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    parts.into_iter().for_each(|part| hasher.update(part));
    hasher.finalize()
}

/// Who is enrolled, in an order that does not depend on the order of enrolment.
#[derive(Debug, Clone, Default)]
pub(super) struct Roster {
    /// Ascending.
    pub names: Vec<String>,
    /// By person, then by checksum.
    pub entries: Vec<Entry>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Entry {
    pub id: i64,
    /// A position in the names.
    pub person: usize,
    checksum: u32,
}

impl Roster {
    fn read(connection: &Connection) -> Outcome<Self> {
        let mut roster = Self::default();
        let mut statement =
            connection.prepare("SELECT name, checksum, id FROM faces ORDER BY name, checksum")?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let name = row.get_ref(0)?.as_str()?;
            if roster.names.last().is_none_or(|last| last != name) {
                roster.names.push(name.into());
            }
            let person = roster.names.len() - 1;
            roster.entries.push(Entry { id: row.get(2)?, person, checksum: row.get(1)? });
        }
        Ok(roster)
    }

    pub fn checksum(&self, recipe: &str) -> u32 {
        let sums: Vec<_> = self.entries.iter().map(|entry| entry.checksum.to_le_bytes()).collect();
        let names = self.entries.iter().map(|entry| self.names[entry.person].as_bytes());
        checksum(names.chain([sums.as_flattened(), recipe.as_bytes()]))
    }

    /// Whether the person has a picture with this checksum.
    pub fn holds(&self, person: usize, checksum: u32) -> bool {
        let key = |entry: &Entry| (entry.person, entry.checksum);
        self.entries.binary_search_by_key(&(person, checksum), key).is_ok()
    }

    pub fn entries_of(&self, person: usize) -> &[Entry] {
        let start = |person| self.entries.partition_point(|entry| entry.person < person);
        &self.entries[start(person)..start(person + 1)]
    }

    pub fn person(&self, name: &str) -> Option<usize> {
        self.names.binary_search_by(|other| other.as_str().cmp(name)).ok()
    }
}

/// One transaction on a gallery whose format and record have been checked.
pub(super) struct Store<'a> {
    pub sql: Transaction<'a>,
    pub recipe: Recipe,
    pub roster: Roster,
}

impl<'a> Store<'a> {
    pub fn read(connection: &'a Connection) -> Outcome<Self> {
        Self::begin(connection, TransactionBehavior::Deferred)
    }

    /// Waits for any other writer.
    pub fn write(connection: &'a Connection) -> Outcome<Self> {
        Self::begin(connection, TransactionBehavior::Immediate)
    }

    fn begin(connection: &'a Connection, behavior: TransactionBehavior) -> Outcome<Self> {
        let sql = Transaction::new_unchecked(connection, behavior)?;
        file::check(&sql)?;
        let (recipe, seal): (String, u32) =
            sql.query_row("SELECT recipe, checksum FROM gallery", [], |row| row.try_into())?;
        let roster = Roster::read(&sql)?;
        if roster.checksum(&recipe) != seal {
            return Err(Failure::damaged("its recipe or its list of faces fails the checksum"));
        }
        Ok(Self { recipe: Recipe::from_toml(&recipe)?, roster, sql })
    }

    /// Adds a face unless the person has that very picture, and gives its id.
    pub fn insert(&self, face: &Face) -> Outcome<Option<i64>> {
        let (checksum, pixels) = (face.checksum(), face.pixels.as_slice());
        let query = "SELECT 1 FROM faces WHERE name = ? AND checksum = ? AND pixels = ?";
        if self.sql.prepare_cached(query)?.exists(params![face.name, checksum, pixels])? {
            return Ok(None);
        }
        let (rows, columns) = (face.shape.rows as i64, face.shape.columns as i64);
        let mut insert = self.sql.prepare_cached("INSERT INTO faces VALUES (NULL,?,?,?,?,?,?)")?;
        Ok(Some(insert.insert(params![face.name, face.source, rows, columns, checksum, pixels])?))
    }

    /// Brings the roster and the stored checksum up to date with the faces and the recipe.
    pub fn seal(&mut self) -> Outcome<()> {
        self.roster = Roster::read(&self.sql)?;
        let recipe = self.recipe.to_toml()?;
        let seal = self.roster.checksum(&recipe);
        self.sql.execute("UPDATE gallery SET recipe = ?, checksum = ?", params![recipe, seal])?;
        Ok(())
    }

    pub fn face(&self, entry: &Entry) -> Outcome<Face> {
        let query = "SELECT CAST(source AS BLOB), rows, columns, pixels FROM faces WHERE id = ?";
        let (source, rows, columns, pixels): (Vec<u8>, i64, i64, _) =
            self.sql.prepare_cached(query)?.query_row([entry.id], |row| row.try_into())?;
        let name = &self.roster.names[entry.person];
        let face = Plane::new(SIZE.rows, SIZE.columns, pixels).ok().map(|pixels| Face {
            name: name.clone(),
            source: String::from_utf8_lossy(&source).into(),
            shape: Size::new(rows as usize, columns as usize),
            pixels,
            found: false,
        });
        face.filter(|face| face.checksum() == entry.checksum).ok_or_else(|| {
            Failure::damaged(format!("a picture of `{name}` fails its checksum; remove the person"))
        })
    }

    /// The crops, and each one's person.
    pub fn crops(&self, entries: &[Entry]) -> Outcome<(Vec<Plane<u8>>, Vec<usize>)> {
        entries.iter().map(|entry| Ok((self.face(entry)?.pixels, entry.person))).collect()
    }
}
