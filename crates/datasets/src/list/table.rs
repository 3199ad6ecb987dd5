//! A list of pictures as a spreadsheet saves it.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::picture::named_as_picture;
use crate::{Cause, Error, Result};

const MAX_BYTES: u64 = 256 << 20;
/// How many rows are looked at to tell the separator.
const SAMPLE: usize = 50;

pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

/// The rows from the first that names a picture, and the header above them.
pub struct Table<'a> {
    path: &'a Path,
    /// In lower case, letters and digits only; empty if there is no header.
    pub header: Vec<String>,
    pub rows: Vec<Row>,
}

impl<'a> Table<'a> {
    pub fn read(path: &'a Path) -> Result<Self> {
        let text = read_text(path).map_err(|cause| Error::new(path, cause))?;
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let mut table = Self { path, header: Vec::new(), rows: Vec::new() };
        // The right separator sets a picture's name apart in the most rows; the last wins a tie.
        let fit = |&separator: &u8| {
            let rows = split(&text, separator).take(SAMPLE).filter(|row| row.cells.len() > 1);
            let whole = |row: &Row| row.cells.iter().any(|cell| table.resolve(cell).is_file());
            let named = |row: &Row| row.cells.iter().any(|cell| table.is_picture(cell));
            rows.map(|row| usize::from(whole(&row)) + usize::from(named(&row))).sum::<usize>()
        };
        let separator = b" |,;\t".iter().copied().max_by_key(fit).unwrap_or(b',');
        let mut rows: Vec<_> = split(&text, separator).collect();
        let first = rows.iter().position(|row| table.picture_columns(row).next().is_some());
        let first = first.ok_or_else(|| Error::invalid(path, "no row names a picture"))?;
        table.rows = rows.split_off(first);
        let filled = |row: &&Row| row.cells.iter().filter(|cell| !cell.is_empty()).count() > 1;
        if let Some(header) = rows.iter().rfind(filled) {
            // A row with a mistyped or unreadable file is no header, and must not vanish as one.
            for column in table.picture_columns(&table.rows[0]) {
                if header.cells.get(column).is_some_and(|cell| table.is_file_name(cell)) {
                    table.picture(header, column)?;
                }
            }
            let plain =
                |cell: &String| cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
            table.header = header.cells.iter().map(plain).collect();
            table.rows.retain(|row| row.cells != header.cells);
        }
        Ok(table)
    }

    /// A path counts from the list's folder, or failing that from the working directory.
    fn resolve(&self, cell: &str) -> PathBuf {
        let beside = |cell: &str| self.path.parent().unwrap_or(self.path).join(cell);
        let slashed = cell.replace('\\', "/");
        let found = [beside(cell), beside(&slashed), slashed.into()];
        found.into_iter().find(|path| path.is_file()).unwrap_or_else(|| beside(cell))
    }

    fn is_picture(&self, cell: &str) -> bool {
        named_as_picture(cell.as_ref()) || {
            let path = self.resolve(cell);
            path.is_file() && crate::picture::is_picture(&path)
        }
    }

    /// Headers such as `file.name` and `image.path` have longer endings.
    fn is_file_name(&self, cell: &str) -> bool {
        let path = Path::new(cell);
        path.extension().is_some_and(|ending| ending.len() == 3 || self.resolve(cell).is_file())
    }

    /// The columns in which a row names pictures.
    pub fn picture_columns(&self, row: &Row) -> impl Iterator<Item = usize> {
        (0..row.cells.len()).filter(|&column| self.is_picture(&row.cells[column]))
    }

    /// The other columns that hold anything.
    pub fn other_columns(&self, picture: usize) -> Vec<usize> {
        let cells = self.rows.iter().flat_map(|row| row.cells.iter().enumerate());
        let used = cells.filter(|&(column, cell)| column != picture && !cell.is_empty());
        used.map(|(column, _)| column).collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn cell<'r>(&self, row: &'r Row, column: usize, what: &str) -> Result<&'r str> {
        let cell = row.cells.get(column).filter(|cell| !cell.is_empty());
        cell.map(String::as_str).ok_or_else(|| self.error(row, format!("the {what} is missing")))
    }

    pub fn picture(&self, row: &Row, column: usize) -> Result<PathBuf> {
        let cell = self.cell(row, column, "picture")?;
        if !self.is_picture(cell) {
            return Err(self.error(row, format!("{cell:?} is not a picture's file")));
        }
        Ok(self.resolve(cell))
    }

    pub fn error(&self, row: &Row, problem: impl Into<String>) -> Error {
        Error::new(self.path, Cause::Line { line: row.line, problem: problem.into() })
    }
}

fn read_text(path: &Path) -> Result<String, Cause> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Cause::Invalid(format!("a list may have at most {} MiB", MAX_BYTES >> 20)));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(Cause::Invalid("the list is not UTF-8 text: save it as \"CSV UTF-8\"".into())),
    }
}

/// The rows that are neither empty nor comments, their cells trimmed. A row is one line: no path
/// or name holds a line break, and so a stray quote cannot swallow the rows below it.
fn split(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut reader = csv_core::ReaderBuilder::new().delimiter(separator).build();
    text.lines().zip(1..).filter_map(move |(text, line)| {
        let text = text.trim_end_matches('\x1a');
        let mut cells = Vec::new();
        let (mut rest, mut cell) = (text.as_bytes(), vec![0; text.len() + 1]);
        while !rest.is_empty() {
            // A quote opens a cell even after the space that people type behind a comma.
            rest = &rest[rest.iter().take_while(|&&byte| byte == b' ').count()..];
            reader.reset();
            let (_, taken, length) = reader.read_field(rest, &mut cell);
            cells.push(String::from_utf8_lossy(&cell[..length]).trim().to_owned());
            rest = &rest[taken..];
        }
        let blank = cells.iter().all(String::is_empty) || text.starts_with("# ");
        (!blank).then_some(Row { line, cells })
    })
}
