//! The lists that come with a database.

use std::path::Path;

use crate::{Cause, Error, Result};

/// The lines of a list that are not blank, each with its number and its fields.
pub fn rows(path: &Path) -> Result<Vec<(usize, Vec<String>)>> {
    let bytes = std::fs::read(path).map_err(|error| Error::new(path, error))?;
    let fields = |line: &str| -> Vec<String> {
        let fields = line.split(|at: char| at.is_whitespace() || ",;\"\u{feff}".contains(at));
        fields.filter(|field| !field.is_empty()).map(String::from).collect()
    };
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    let rows = (1..).zip(text.split(['\n', '\r']).map(fields));
    Ok(rows.filter(|row| !row.1.is_empty()).collect())
}

/// Blames one line of a list.
pub fn wrong_line(path: &Path, line: usize, expected: &str) -> Error {
    Error::new(path, Cause::Line { line, problem: format!("expected {expected}") })
}
