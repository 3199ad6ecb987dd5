use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use lineament_core::{Error, Result};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

/// How each class's samples are dealt into parts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Scheme {
    /// In runs: `0 0 1 1 2 2`.
    #[default]
    Contiguous,
    /// In runs, after a seeded shuffle.
    Random,
    /// In turn: `0 1 2 0 1 2`.
    Interleaved,
}

impl Scheme {
    const ALL: [Self; 3] = [Self::Contiguous, Self::Random, Self::Interleaved];
}

impl fmt::Display for Scheme {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Contiguous => "contiguous",
            Self::Random => "random",
            Self::Interleaved => "interleaved",
        })
    }
}

impl FromStr for Scheme {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let scheme = Self::ALL.into_iter().find(|scheme| scheme.to_string() == name);
        scheme.ok_or_else(|| Error::Parameter {
            name: "scheme",
            problem: format!("must be contiguous, random or interleaved, and is {name:?}"),
        })
    }
}

/// The samples that train and those that are tested, as ascending indices.
///
/// Every constructor but `by` takes one label a sample, divides each class on its own, and puts every
/// sample on exactly one side. Every class trains in every split.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Split {
    /// The training set, which is also the gallery.
    pub train: Vec<usize>,
    /// The probes.
    pub test: Vec<usize>,
}

/// A sample's position in its class, and the size of that class.
#[derive(Clone, Copy, Default)]
struct Place {
    position: usize,
    of: usize,
}

impl Place {
    fn part(self, folds: usize, scheme: Scheme) -> usize {
        match scheme {
            Scheme::Interleaved => self.position % folds,
            Scheme::Contiguous | Scheme::Random => self.position * folds / self.of,
        }
    }
}

fn places(labels: &[usize], mut shuffle: Option<&mut ChaCha8Rng>) -> Vec<Place> {
    let mut classes: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (sample, &label) in labels.iter().enumerate() {
        classes.entry(label).or_default().push(sample);
    }
    let mut places = vec![Place::default(); labels.len()];
    for members in classes.values_mut() {
        if let Some(random) = &mut shuffle {
            members.shuffle(random);
        }
        for (position, &sample) in members.iter().enumerate() {
            places[sample] = Place { position, of: members.len() };
        }
    }
    places
}

/// The places under a scheme, for a number of folds that the class size picked by `limit` allows.
fn dealt(
    labels: &[usize],
    (folds, scheme, seed): (usize, Scheme, u64),
    (which, limit): (&str, fn(usize, usize) -> usize),
) -> Result<Vec<Place>> {
    let mut random = (scheme == Scheme::Random).then(|| ChaCha8Rng::seed_from_u64(seed));
    let places = places(labels, random.as_mut());
    let size = places.iter().map(|place| place.of).reduce(limit).ok_or(Error::Empty("data set"))?;
    let rule = format!("from 2 to the size of the {which} class ({size})");
    Error::require((2..=size).contains(&folds), "folds", &rule, folds)?;
    Ok(places)
}

impl Split {
    /// Samples `0..count`, of which those that `trains` accepts train.
    pub fn by(count: usize, trains: impl Fn(usize) -> bool) -> Result<Self> {
        let (train, test): (Vec<_>, Vec<_>) = (0..count).partition(|&sample| trains(sample));
        match (train.is_empty(), test.is_empty()) {
            (true, _) => Err(Error::Empty("training set")),
            (_, true) => Err(Error::Empty("test set")),
            _ => Ok(Self { train, test }),
        }
    }

    fn leading(places: &[Place], train: usize) -> Result<Self> {
        let largest = places.iter().map(|place| place.of).max().ok_or(Error::Empty("data set"))?;
        let rule = format!("at least 1 and below the size of the largest class ({largest})");
        Error::require((1..largest).contains(&train), "train", &rule, train)?;
        Self::by(places.len(), |sample| places[sample].position < train)
    }

    /// The first `train` samples of each class train; a smaller class trains whole.
    pub fn first(labels: &[usize], train: usize) -> Result<Self> {
        Self::leading(&places(labels, None), train)
    }

    /// `repeats` splits, in each of which `train` random samples of each class train.
    pub fn random(labels: &[usize], train: usize, repeats: usize, seed: u64) -> Result<Vec<Self>> {
        Error::require((1..=10_000).contains(&repeats), "repeats", "from 1 to 10000", repeats)?;
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        (0..repeats).map(|_| Self::leading(&places(labels, Some(&mut random)), train)).collect()
    }

    /// The "n-fold" of Huang et al.: each part in turn **trains**, and all the others are tested.
    ///
    /// ```
    /// use lineament_eval::{Scheme, Split};
    ///
    /// let splits = Split::train_on_one_part(&[0; 6], 3, Scheme::Interleaved, 0)?;
    /// assert_eq!(splits[1], Split { train: vec![1, 4], test: vec![0, 2, 3, 5] });
    /// # Ok::<(), lineament_core::Error>(())
    /// ```
    pub fn train_on_one_part(
        labels: &[usize],
        folds: usize,
        scheme: Scheme,
        seed: u64,
    ) -> Result<Vec<Self>> {
        let places = dealt(labels, (folds, scheme, seed), ("smallest", usize::min))?;
        let part = |sample: usize| places[sample].part(folds, scheme);
        (0..folds).map(|fold| Self::by(labels.len(), |sample| part(sample) == fold)).collect()
    }

    /// Ordinary cross-validation: each part in turn is **tested**, and all the others train.
    ///
    /// Each sample is tested once, except that the only sample of a class always trains.
    pub fn k_fold(labels: &[usize], folds: usize, scheme: Scheme, seed: u64) -> Result<Vec<Self>> {
        let places = dealt(labels, (folds, scheme, seed), ("largest", usize::max))?;
        let trains = |place: Place, fold| place.of == 1 || place.part(folds, scheme) != fold;
        (0..folds).map(|fold| Self::by(labels.len(), |at| trains(places[at], fold))).collect()
    }

    /// Split `i` tests sample `i` of every class: [`k_fold`](Self::k_fold) with the most folds.
    pub fn leave_one_of_each_out(labels: &[usize]) -> Result<Vec<Self>> {
        let largest = places(labels, None).iter().map(|place| place.of).max();
        Self::k_fold(labels, largest.unwrap_or(0), Scheme::Interleaved, 0)
    }
}
