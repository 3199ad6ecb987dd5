//! The Joint Bayesian likelihood ratio (two-covariance PLDA).

use lineament_core::{Error, Features, Result};
use lineament_linalg::{
    Centred, Classes, Eigen, Samples, check_pairs, eigen, mean, mul, mul_tr, orthonormal, tr_mul,
};
use nalgebra::DMatrix;

use crate::principal::check_count;
use crate::projection::{Projection, truncated};
use crate::within::{Within, check_regularization};

/// How to fit a [`JointBayesian`].
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(remote = "Self", default, deny_unknown_fields, rename_all = "kebab-case")
)]
pub struct JointBayesianParams {
    components: Option<usize>,
    regularization: Option<f32>,
}

lineament_core::checked_serde!(JointBayesianParams);

impl JointBayesianParams {
    /// Keeps at most this many of the directions in which identities differ.
    #[must_use]
    pub fn components(self, components: usize) -> Self {
        Self { components: Some(components), ..self }
    }

    /// As [`WccnParams::regularization`](crate::WccnParams::regularization).
    #[must_use]
    pub fn regularization(self, share: f32) -> Self {
        Self { regularization: Some(share), ..self }
    }

    fn checked(self) -> Result<Self> {
        check_count("components", self.components)?;
        check_regularization(self.regularization).map(|()| self)
    }

    /// Learns from embeddings, one a row, with one label each.
    pub fn fit(&self, training: &dyn Samples, labels: &[usize]) -> Result<JointBayesian> {
        let training = training.training_set()?;
        let classes = Classes::new(labels, training.len())?.several("Joint Bayesian")?;
        let within = Within::of_classes(&training, &classes)?;
        let noise: f64 = classes.members.iter().map(|rows| 1.0 / rows.len() as f64).sum();
        let means = classes.means(&training)?;
        self.estimate(&training, &means, noise / means.len() as f64, &within)
    }

    /// Learns from embeddings and the pairs of rows that are known to match.
    pub fn fit_pairs(
        &self,
        training: &dyn Samples,
        matched: &[(usize, usize)],
    ) -> Result<JointBayesian> {
        let training = training.training_set()?;
        self.estimate(&training, &training, 1.0, &Within::of_pairs(&training, matched)?)
    }

    /// `points` have the identities' covariance plus `noise` times the within-class one.
    fn estimate(
        &self,
        training: &Features,
        points: &Features,
        noise: f64,
        within: &Within,
    ) -> Result<JointBayesian> {
        let Self { components, regularization } = self.clone().checked()?;
        let origin = mean(points);
        let spread = Centred::new(points, &origin)?.scatter()? / (points.len() - 1) as f64;
        let between = spread - &within.covariance * noise;
        let mut root = within.whitening(regularization)?.cast::<f32>();
        if 2 * training.len() < training.dimension() {
            // Both covariances lie in the span of the samples, so identities differ only there.
            let whitened = Centred::new(training, &origin)?.times(&root)?;
            root = mul(&root, &orthonormal(&whitened.transpose())?)?;
        }
        let between = tr_mul(&root, &mul(&between.cast(), &root)?)?;
        let Eigen { values, vectors } = eigen(between, components.unwrap_or(usize::MAX))?;
        let count =
            values[..vectors.ncols()].iter().take_while(|&&ratio| ratio > 0.0).count().max(1);
        let projection = Projection::new(origin, mul(&root, &truncated(&vectors, count))?);
        let ratios = values[..count].iter().map(|ratio| ratio.max(0.0)).collect();
        Ok(JointBayesian { projection, ratios })
    }
}

/// Models an embedding as a Gaussian identity plus Gaussian noise. The similarity of two is the
/// log of how much likelier they are to share an identity than not.
///
/// ```
/// use lineament_subspace::{JointBayesian, nalgebra::DMatrix};
///
/// let samples = DMatrix::from_row_slice(6, 1, &[0.0_f32, 1.0, 10.0, 11.0, 20.0, 21.0]);
/// let model = JointBayesian::params().fit(&samples, &[0, 0, 1, 1, 2, 2])?;
/// let log_ratios = model.pair_similarities(&samples, &[(0, 1), (0, 2)])?;
/// assert!(log_ratios[0] > 0.0 && log_ratios[1] < 0.0);
/// # Ok::<(), lineament_subspace::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub struct JointBayesian {
    /// Makes the noise white and the identities' covariance diagonal.
    projection: Projection,
    /// That diagonal, `ψ`.
    ratios: Vec<f32>,
}

lineament_core::checked_serde!(JointBayesian);

impl JointBayesian {
    /// The default parameters.
    pub fn params() -> JointBayesianParams {
        JointBayesianParams::default()
    }

    #[cfg(feature = "serde")]
    fn checked(self) -> Result<Self> {
        Error::same_length("ratios", self.projection.components(), self.ratios.len())?;
        let wrong = self.ratios.iter().find(|ratio| !(0.0..f32::INFINITY).contains(*ratio));
        Error::require(wrong.is_none(), "ratios", "finite and not negative", wrong).map(|()| self)
    }

    /// Rows `u` and terms `t` such that the similarity of two samples is `u·u′ + t + t′`.
    fn terms(&self, samples: &dyn Samples) -> Result<(DMatrix<f32>, Vec<f32>)> {
        let mut rows = self.projection.transform(samples)?;
        let mut terms = vec![0.0; rows.nrows()];
        for (mut column, &ratio) in rows.column_iter_mut().zip(&self.ratios) {
            column *= (ratio / (2.0 * ratio + 1.0)).sqrt();
            let constant = 0.5 * ratio.ln_1p() - 0.25 * (2.0 * ratio).ln_1p();
            let weight = 0.5 * ratio / (ratio + 1.0);
            for (term, value) in terms.iter_mut().zip(column.as_slice()) {
                *term += constant - weight * value * value;
            }
        }
        Error::finite("similarities", &terms)?;
        Ok((rows, terms))
    }

    /// The similarity of each probe (a row of the result) to each gallery sample (a column).
    pub fn similarities(
        &self,
        probes: &dyn Samples,
        gallery: &dyn Samples,
    ) -> Result<DMatrix<f32>> {
        let ((probes, left), (gallery, right)) = (self.terms(probes)?, self.terms(gallery)?);
        let mut similarities = mul_tr(&probes, &gallery)?;
        for (mut column, right) in similarities.column_iter_mut().zip(right) {
            column.iter_mut().zip(&left).for_each(|(value, left)| *value += left + right);
        }
        Ok(similarities)
    }

    /// The similarity of each listed pair of rows.
    pub fn pair_similarities(
        &self,
        samples: &dyn Samples,
        pairs: &[(usize, usize)],
    ) -> Result<Vec<f32>> {
        let (rows, terms) = self.terms(samples)?;
        check_pairs(pairs, terms.len())?;
        let columns = rows.transpose();
        let similarity = |&(a, b)| columns.column(a).dot(&columns.column(b)) + terms[a] + terms[b];
        Ok(pairs.iter().map(similarity).collect())
    }
}
