//! `lineament evaluate`.

mod findings;
mod report;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use lineament::core::{AsGrey, Plane, parallel};
use lineament::datasets::Labelled;
use lineament::detect::FACE_SIZE;
use lineament::eval::{Scheme, Split};
use lineament::preprocess::resize;
use lineament::{Experiment, Recipe};
use serde::Serialize;

use crate::console::Console;
use crate::draft::Draft;
use crate::input::{self, FaceOptions, Reader, StrictPickOption};
use crate::listing;
use findings::{Confusion, Duplicate, Outcome, Person, Suspect};

/// Cross-validation compares every picture with every other.
const MOST_PICTURES: usize = 20_000;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lineament evaluate people/ --report report.html
  lineament evaluate people/ --recipe default --recipe en-sps-ltp --recipe lbph --json")]
pub struct Arguments {
    /// A folder with a sub-folder for each person, or a list with the columns path,name
    #[arg(value_name = "DIR_OR_LIST")]
    source: PathBuf,
    /// A recipe, by name or TOML file; give several to compare them
    #[arg(short, long, default_value = "default", value_parser = input::recipes())]
    recipe: Vec<Recipe>,
    /// Into how many parts each person's pictures are dealt; fewer if nobody has so many
    #[arg(long, default_value_t = 5, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(2..=100))]
    folds: u16,
    /// The seed of that deal
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Writes a self-contained page with the faces in question
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Prints everything as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    faces: FaceOptions,
    #[command(flatten)]
    pick: StrictPickOption,
}

/// A usable picture.
#[derive(Serialize)]
struct Sample {
    image: String,
    name: String,
    #[serde(skip)]
    face: Plane<u8>,
}

#[derive(Serialize, Clone)]
struct Score {
    recipe: String,
    accuracy: f64,
    standard_error: f64,
    seconds: f64,
}

impl Score {
    fn new(recipe: &Recipe, outcomes: &[Outcome], start: Instant) -> Self {
        let tested = outcomes.len() as f64;
        let accuracy = outcomes.iter().filter(|outcome| outcome.is_right()).count() as f64 / tested;
        let standard_error = (accuracy * (1.0 - accuracy) / tested).sqrt();
        Self {
            recipe: recipe.name.clone(),
            accuracy,
            standard_error,
            seconds: start.elapsed().as_secs_f64(),
        }
    }
}

/// The result. What is not given for each recipe is that of the best.
#[derive(Serialize)]
struct Evaluation<'a> {
    #[serde(flatten)]
    best: Score,
    images: usize,
    people: usize,
    tested: usize,
    folds: usize,
    seed: u64,
    recipes: Vec<Score>,
    by_person: Vec<Person<'a>>,
    confusions: Vec<Confusion<'a>>,
    duplicates: Vec<Duplicate<'a>>,
    mislabelled: Vec<Suspect<'a>>,
    unusable: Vec<String>,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<()> {
        let report = self.report.as_deref().map(Draft::new).transpose()?;
        let (samples, unusable) = self.samples(console)?;
        let samples = Arc::new(samples);
        let evaluation = Evaluation { unusable, ..self.evaluate(&samples, console)? };
        if let Some(report) = report {
            report.finish_with(
                report::page(&evaluation, samples.clone(), &self.source)?.as_bytes(),
            )?;
        }
        if self.json { console.json(&evaluation) } else { report::print(&evaluation, console) }
    }

    /// The faces as a gallery would hold them, and what was wrong with the other pictures.
    fn samples(&self, console: &mut Console) -> Result<(Vec<Sample>, Vec<String>)> {
        let (pictures, passed_over) = listing::labelled(&self.source, console)?;
        if pictures.len() > MOST_PICTURES {
            let (source, count) = (self.source.display(), pictures.len());
            bail!("{source}: {count} pictures are past the limit of {MOST_PICTURES}; give a part");
        }
        let reader = Reader::new(&self.faces)?;
        let bar = console.progress("Reading", Some(pictures.len()));
        let read = parallel::map(pictures, |Labelled { path, name }| {
            bar.inc(1);
            reader.read(&path, |photo| {
                let crop = photo.crop(self.pick.pick(), &reader.framing)?;
                let face = resize(crop.as_grey(), FACE_SIZE)?.into_bytes();
                Ok(Sample { image: path.display().to_string(), name, face })
            })
        });
        let unusable: Vec<_> =
            read.iter().filter_map(|sample| Some(sample.as_ref().err()?.to_string())).collect();
        unusable.iter().for_each(|problem| console.problem(problem));
        reader.account(passed_over, console);
        Ok((read.into_iter().flatten().collect(), unusable))
    }

    fn evaluate<'a>(&self, samples: &'a [Sample], console: &mut Console) -> Result<Evaluation<'a>> {
        // A copy in the training part would give its twin away, so only the first is kept.
        let duplicates = findings::duplicates(samples)?;
        let mut is_copy = vec![false; samples.len()];
        duplicates
            .iter()
            .for_each(|pair| is_copy[pair.position] = pair.copy.name == pair.original.name);
        let kept: Vec<_> = samples
            .iter()
            .zip(is_copy)
            .filter(|(_, copy)| !copy)
            .map(|(sample, _)| sample)
            .collect();

        let mut counts = BTreeMap::new();
        kept.iter().for_each(|sample| *counts.entry(sample.name.as_str()).or_insert(0) += 1);
        let folds = counts.values().copied().max().unwrap_or(0).min(self.folds.into());
        if counts.len() < 2 || folds < 2 {
            bail!(
                "{}: evaluation needs two people, one of them with two different pictures",
                self.source.display()
            );
        }
        let names: Vec<_> = counts.into_keys().collect();
        let labels: Vec<_> =
            kept.iter().map(|sample| names.partition_point(|&name| *name < *sample.name)).collect();
        let splits = Split::k_fold(&labels, folds, Scheme::Random, self.seed)?;

        let faces: Vec<_> = kept.iter().map(|sample| &sample.face).collect();
        let mut experiment = Experiment::new(&faces);
        let bar = console.progress("Evaluating", Some(self.recipe.len() * folds));
        let mut test = |recipe: &Recipe, splits: &[Split]| {
            let folds = experiment.identify(recipe, &labels, splits, &|| bar.inc(1));
            let mut outcomes = Vec::new();
            for (split, fold) in
                splits.iter().zip(folds.with_context(|| format!("recipe {}", recipe.name))?)
            {
                let tested = split.test.iter().enumerate();
                outcomes.extend(
                    tested.map(|(row, &at)| Outcome::new(at, kept[at], &fold, row, &names)),
                );
            }
            anyhow::Ok(outcomes)
        };
        let mut runs = Vec::new();
        for recipe in &self.recipe {
            let start = Instant::now();
            let outcomes = test(recipe, &splits)?;
            runs.push((Score::new(recipe, &outcomes, start), recipe, outcomes));
        }
        let best = runs.iter().min_by(|a, b| b.0.accuracy.total_cmp(&a.0.accuracy));
        let (best, recipe, outcomes) = best.context("no recipe was given")?;
        let retest = |suspects: &[usize]| {
            test(recipe, &[Split::by(labels.len(), |at| !suspects.contains(&at))?])
        };
        Ok(Evaluation {
            best: best.clone(),
            images: samples.len(),
            people: names.len(),
            tested: outcomes.len(),
            folds,
            seed: self.seed,
            recipes: runs.iter().map(|(score, ..)| score.clone()).collect(),
            by_person: findings::by_person(outcomes),
            confusions: findings::confusions(outcomes),
            mislabelled: findings::mislabelled(outcomes, retest)?,
            duplicates,
            unusable: Vec::new(),
        })
    }
}
