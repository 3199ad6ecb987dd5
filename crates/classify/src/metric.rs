//! Distances and similarities. In each result, a row is a probe and a column a gallery sample.

use std::borrow::Cow;

use lineament_core::{Error, Features, Result, Values, parallel, vectorized};
use lineament_linalg::{Samples, check_pairs};
use nalgebra::DMatrix;

use crate::bins::{AbsoluteDifference, ChiSquare, Minimum, Term, any_negative};
use crate::normed::Normed;
use crate::{bytes, harmonic};

/// `Σ (x − y)² / (x + y)`, skipping bins that are empty in both. Negative values are refused.
///
/// ```
/// use lineament_classify::chi_square_distances;
/// use lineament_core::Features;
///
/// let histograms = Features::from_rows(3, &[3.0, 0.0, 1.0, 1.0, 0.0, 3.0])?;
/// assert_eq!(chi_square_distances(&histograms, &histograms)?.as_slice(), [0.0, 2.0, 2.0, 0.0]);
/// # Ok::<(), lineament_core::Error>(())
/// ```
pub fn chi_square_distances(probes: &dyn Samples, gallery: &dyn Samples) -> Result<DMatrix<f32>> {
    let (probes, gallery) = (probes.features()?, gallery.features()?);
    if let Some(distances) = harmonic::distances(&probes, &gallery)? {
        return Ok(distances);
    }
    ChiSquare::sums(&probes, &gallery).or_else(|error| {
        check_histograms(&probes)?;
        check_histograms(&gallery).and(Err(error))
    })
}

/// `Σ min(x, y)`, a similarity.
pub fn intersections(probes: &dyn Samples, gallery: &dyn Samples) -> Result<DMatrix<f32>> {
    bytes::sums::<Minimum>(&*probes.features()?, &*gallery.features()?)
}

/// `Σ |x − y|`.
pub fn l1_distances(probes: &dyn Samples, gallery: &dyn Samples) -> Result<DMatrix<f32>> {
    bytes::sums::<AbsoluteDifference>(&*probes.features()?, &*gallery.features()?)
}

/// `√Σ (x − y)²`.
pub fn euclidean_distances(probes: &dyn Samples, gallery: &dyn Samples) -> Result<DMatrix<f32>> {
    let (probes, gallery) = (probes.features()?, gallery.features()?);
    Normed::new(&probes).distances(&Normed::new(&gallery), f32::sqrt)
}

/// `x·y / (|x| |y|)`, and 0 for a zero vector.
pub fn cosine_similarities(probes: &dyn Samples, gallery: &dyn Samples) -> Result<DMatrix<f32>> {
    Metric::Cosine.similarities(probes, gallery)
}

pub(crate) fn check_histograms(features: &Features) -> Result<()> {
    let negative = features.iter().position(|row| match row.values() {
        Values::F32(values) => vectorized!(any_negative(values)),
        _ => false,
    });
    let problem = "the chi-square distance needs values that are not negative";
    negative.map_or(Ok(()), |row| Err(Error::Unusable(problem.into()).at(row)))
}

/// A way to compare two samples.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Metric {
    /// [`chi_square_distances`].
    #[default]
    ChiSquare,
    /// [`cosine_similarities`].
    Cosine,
    /// [`euclidean_distances`].
    Euclidean,
    /// [`intersections`].
    Intersection,
    /// [`l1_distances`].
    L1,
}

impl Metric {
    /// Probes by gallery samples; higher is nearer, so a distance is negated.
    pub fn similarities(self, probes: &dyn Samples, gallery: &dyn Samples) -> Result<DMatrix<f32>> {
        let (probes, gallery) = (probes.features()?, gallery.features()?);
        self.compare(&self.prepare(&probes), &self.prepare(&gallery))
    }

    /// The [similarity](Self::similarities) of each listed pair of rows.
    pub fn pair_similarities(
        self,
        samples: &dyn Samples,
        pairs: &[(usize, usize)],
    ) -> Result<Vec<f32>> {
        let samples = samples.features()?;
        check_pairs(pairs, samples.len())?;
        parallel::each(pairs, |&(a, b)| {
            Ok(self.similarities(&samples.select([a]), &samples.select([b]))?[0])
        })
    }

    /// Adds the rows' norms, if the metric reads them.
    pub(crate) fn prepare(self, rows: &Features) -> Normed<'_> {
        match self {
            Self::Cosine | Self::Euclidean => Normed::new(rows),
            _ => Normed { rows: Cow::Borrowed(rows), squares: Vec::new() },
        }
    }

    pub(crate) fn compare(self, probes: &Normed<'_>, gallery: &Normed<'_>) -> Result<DMatrix<f32>> {
        match self {
            Self::ChiSquare => Ok(-chi_square_distances(&*probes.rows, &*gallery.rows)?),
            Self::Cosine => probes.cosines(gallery),
            Self::Euclidean => probes.distances(gallery, |square| -square.sqrt()),
            Self::Intersection => intersections(&*probes.rows, &*gallery.rows),
            Self::L1 => Ok(-l1_distances(&*probes.rows, &*gallery.rows)?),
        }
    }
}
