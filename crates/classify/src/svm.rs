//! Support vector machines.

mod newton;
mod one_against_one;
mod one_against_rest;
mod smo;

use lineament_core::{Error, Result};
use lineament_linalg::{Classes, Samples};
use nalgebra::DMatrix;

use crate::classifier::{Classifier, check_positive};
use crate::linear::Linear;
use one_against_one::Pairwise;

/// The most samples whose kernel matrix is formed whole (256 MiB), unless they have more features.
const LARGEST_GRAM: usize = 8192;

#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
enum Kernel {
    Linear,
    Rbf,
}

/// How to fit an [`Svm`]. The default is [`Svm::linear`].
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(remote = "Self", default, deny_unknown_fields, rename_all = "kebab-case")
)]
pub struct SvmParams {
    kernel: Kernel,
    cost: Option<f32>,
    gamma: Option<f32>,
}

lineament_core::checked_serde!(SvmParams);

impl Default for SvmParams {
    fn default() -> Self {
        Self { kernel: Kernel::Linear, cost: None, gamma: None }
    }
}

impl SvmParams {
    /// The weight `C` of the training errors, on the samples as they are. By default it is 1, and
    /// the linear SVM first centres and scales the samples, so that their units do not matter.
    #[must_use]
    pub fn cost(self, cost: f32) -> Self {
        Self { cost: Some(cost), ..self }
    }

    /// The RBF kernel's `γ`. By default it is one over the training samples' mean squared
    /// distance from their mean.
    #[must_use]
    pub fn gamma(self, gamma: f32) -> Self {
        Self { gamma: Some(gamma), ..self }
    }

    fn checked(self) -> Result<Self> {
        check_positive("cost", self.cost.unwrap_or(1.0))?;
        if let Some(gamma) = self.gamma {
            Error::require(self.kernel == Kernel::Rbf, "gamma", "absent for a linear SVM", gamma)?;
            check_gamma(gamma)?;
        }
        Ok(self)
    }

    /// Learns from samples, one a row, with one label each.
    pub fn fit(&self, training: &dyn Samples, labels: &[usize]) -> Result<Svm> {
        let (Self { kernel, cost, gamma }, training) =
            (self.clone().checked()?, training.training_set()?);
        let classes = Classes::new(labels, training.len())?.several("an SVM")?;
        Ok(Svm(match kernel {
            Kernel::Linear => Machines::Linear(one_against_rest::fit(&training, classes, cost)?),
            Kernel::Rbf => {
                Machines::Rbf(Pairwise::fit(&training, classes, cost.unwrap_or(1.0), gamma)?)
            }
        }))
    }
}

fn check_gamma(gamma: f32) -> Result<()> {
    Error::require(gamma > 0.0 && gamma.is_finite(), "gamma", "positive and finite", gamma)
}

/// A multi-class support vector machine.
///
/// ```
/// use lineament_classify::{Classifier, Svm, nalgebra::DMatrix};
///
/// // No line separates these classes.
/// let corners = DMatrix::from_row_slice(4, 2, &[0.0_f32, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0, 0.0]);
/// assert_eq!(Svm::rbf().fit(&corners, &[0, 0, 1, 1])?.predict(&corners)?, [0, 0, 1, 1]);
/// # Ok::<(), lineament_classify::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Svm(Machines);

#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Machines {
    Linear(Linear),
    Rbf(Pairwise),
}

impl Svm {
    /// liblinear's model: each class against the rest, with the squared hinge loss. A class's
    /// similarity is its machine's decision value.
    pub fn linear() -> SvmParams {
        SvmParams::default()
    }

    /// LIBSVM's model: a machine with the kernel `exp(−γ|x − y|²)` for each pair of classes. A
    /// class's similarity is its number of votes, plus under a third for the margins of them.
    pub fn rbf() -> SvmParams {
        SvmParams { kernel: Kernel::Rbf, ..SvmParams::default() }
    }
}

impl Classifier for Svm {
    fn classes(&self) -> &[usize] {
        match &self.0 {
            Machines::Linear(machines) => &machines.labels,
            Machines::Rbf(machines) => machines.classes(),
        }
    }

    fn similarities(&self, probes: &dyn Samples) -> Result<DMatrix<f32>> {
        match &self.0 {
            Machines::Linear(machines) => machines.similarities(probes),
            Machines::Rbf(machines) => machines.similarities(probes),
        }
    }
}
