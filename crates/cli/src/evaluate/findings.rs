//! What cross-validation says about the pictures themselves.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use lineament::classify::cosine_similarities;
use lineament::core::{Feature, Features, parallel};
use lineament::experiment::Identification;
use lineament::photo::details;
use serde::Serialize;

use super::Sample;

/// Two pictures are one if the details of their thumbnails correlate this well.
const SAME_PICTURE: f32 = 0.985;

/// Whom a held-out picture was taken for.
pub struct Outcome<'a> {
    /// Its index in the splits.
    at: usize,
    sample: &'a Sample,
    taken_for: &'a str,
    /// By how much that person was nearer than the next.
    lead: f32,
}

impl<'a> Outcome<'a> {
    pub(super) fn new(
        at: usize,
        sample: &'a Sample,
        fold: &Identification,
        row: usize,
        names: &[&'a str],
    ) -> Self {
        let mut similarities = fold.similarities.row(row).transpose();
        let (nearest, similarity) = similarities.argmax();
        similarities[nearest] = f32::MIN;
        Self {
            at,
            sample,
            taken_for: names[fold.classes[nearest]],
            lead: similarity - similarities.max(),
        }
    }

    pub fn is_right(&self) -> bool {
        self.taken_for == self.sample.name
    }
}

#[derive(Serialize)]
pub struct Person<'a> {
    name: &'a str,
    tested: usize,
    right: usize,
}

/// Each tested person, the one with the most errors first.
pub fn by_person<'a>(outcomes: &[Outcome<'a>]) -> Vec<Person<'a>> {
    let mut people = BTreeMap::new();
    for outcome in outcomes {
        let name = outcome.sample.name.as_str();
        let person = people.entry(name).or_insert(Person { name, tested: 0, right: 0 });
        person.tested += 1;
        person.right += usize::from(outcome.is_right());
    }
    let mut people: Vec<_> = people.into_values().collect();
    people.sort_by_key(|person| Reverse(person.tested - person.right));
    people
}

#[derive(Serialize)]
pub struct Confusion<'a> {
    pub name: &'a str,
    pub taken_for: &'a str,
    pub images: Vec<&'a str>,
}

/// Who was taken for whom, the commonest first.
pub fn confusions<'a>(outcomes: &[Outcome<'a>]) -> Vec<Confusion<'a>> {
    let mut pairs: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for Outcome { sample, taken_for, .. } in outcomes.iter().filter(|outcome| !outcome.is_right()) {
        pairs.entry((sample.name.as_str(), *taken_for)).or_default().push(sample.image.as_str());
    }
    let pairs =
        pairs.into_iter().map(|((name, taken_for), images)| Confusion { name, taken_for, images });
    let mut confusions: Vec<_> = pairs.collect();
    confusions.sort_by_key(|confusion| Reverse(confusion.images.len()));
    confusions
}

#[derive(Serialize)]
pub struct Suspect<'a> {
    #[serde(flatten)]
    pub(super) sample: &'a Sample,
    pub looks_like: &'a str,
}

/// The pictures taken for someone else as surely as right answers are given, the surest first.
///
/// An honest mistake is a close call, with a lead far below that of a typical right answer. A wrong
/// name also misleads the pictures that are like its own, so `retest` tries the suspects again with
/// none of them to learn from.
pub fn mislabelled<'a>(
    outcomes: &[Outcome<'a>],
    retest: impl FnOnce(&[usize]) -> Result<Vec<Outcome<'a>>>,
) -> Result<Vec<Suspect<'a>>> {
    let leads = |right: bool| {
        let outcomes = outcomes.iter().filter(|outcome| outcome.is_right() == right);
        let mut leads: Vec<_> = outcomes.map(|outcome| outcome.lead).collect();
        leads.sort_by(f32::total_cmp);
        leads
    };
    let (right, wrong) = (leads(true), leads(false));
    let Some(typical) = right.get(right.len() / 2) else { return Ok(Vec::new()) };
    // Where mistakes are many, some are sure by chance.
    let by_chance = if wrong.len() >= 20 { 10.0 * wrong[wrong.len() / 2] } else { 0.0 };
    let sure = (0.4 * typical).max(by_chance.min(3.0 * typical));
    let suspect = |outcome: &Outcome| !outcome.is_right() && outcome.lead > sure;
    let suspects: Vec<_> =
        outcomes.iter().filter(|o| suspect(o)).map(|outcome| outcome.at).collect();
    if suspects.is_empty() {
        return Ok(Vec::new());
    }
    let mut again = retest(&suspects)?;
    again.retain(|outcome| !outcome.is_right() && outcome.lead > sure / 4.0);
    again.sort_by(|a, b| b.lead.total_cmp(&a.lead));
    Ok(again
        .iter()
        .map(|outcome| Suspect { sample: outcome.sample, looks_like: outcome.taken_for })
        .collect())
}

#[derive(Serialize)]
pub struct Duplicate<'a> {
    pub(super) original: &'a Sample,
    pub(super) copy: &'a Sample,
    /// The copy's place among the samples.
    #[serde(skip)]
    pub position: usize,
}

/// Each picture that repeats an earlier one, perhaps resized or saved again, with the first such
/// of the same name, or else of any.
pub(super) fn duplicates(samples: &[Sample]) -> Result<Vec<Duplicate<'_>>> {
    let details = Features::new(parallel::each(samples, |sample| {
        Feature::from_floats(details(&sample.face)?)
    })?)?;
    let mut duplicates = Vec::new();
    for start in (0..samples.len()).step_by(512) {
        let end = samples.len().min(start + 512);
        let alike = cosine_similarities(&details.select(0..end), &details.select(start..end))?;
        for (position, column) in (start..).zip(alike.column_iter()) {
            let copy = &samples[position];
            let twins = (0..position).filter(|&earlier| column[earlier] > SAME_PICTURE);
            let first = twins.min_by_key(|&earlier| samples[earlier].name != copy.name);
            duplicates.extend(first.map(|first| Duplicate {
                original: &samples[first],
                copy,
                position,
            }));
        }
    }
    Ok(duplicates)
}
