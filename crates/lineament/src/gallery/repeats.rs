//! Photos that are enrolled again.
//!
//! A found face's pixels shift a little with the gallery's framing and with the detector, so a
//! second cut of one photo is known by its source and its looks.

use std::collections::HashMap;

use super::Face;
use super::problem::Outcome;
use super::store::{Entry, Store};
use crate::photo::details;

/// Two cuts from one file are one face if their details correlate this well.
const SAME_FACE: f32 = 0.95;

/// By person and source, the faces that were there before an enrolment. Read as they are needed.
#[derive(Default)]
pub(super) struct Earlier(HashMap<usize, HashMap<String, Vec<Entry>>>);

impl Earlier {
    pub fn holds(&mut self, store: &Store<'_>, face: &Face) -> Outcome<bool> {
        let found_in_file = face.found && !face.source.is_empty();
        let Some(person) = store.roster.person(&face.name).filter(|_| found_in_file) else {
            return Ok(false);
        };
        let sources = self.0.entry(person).or_default();
        if sources.is_empty() {
            for entry in store.roster.entries_of(person) {
                sources.entry(store.face(entry)?.source).or_default().push(*entry);
            }
        }
        for entry in sources.get(&face.source).into_iter().flatten() {
            let [old, new] = [details(&store.face(entry)?.pixels)?, details(&face.pixels)?];
            if lineament_linalg::dot(&old, &new) > SAME_FACE {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
