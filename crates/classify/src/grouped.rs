//! Training rows, sorted by class.

use std::ops::Range;

use lineament_core::Features;
#[cfg(feature = "serde")]
use lineament_core::{Error, Result};
use lineament_linalg::Classes;
#[cfg(feature = "serde")]
use lineament_linalg::Samples;

use crate::normed::Normed;

#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub(crate) struct Grouped {
    pub samples: Normed<'static>,
    pub labels: Vec<usize>,
    /// Where each class's rows start, and where the last one's end.
    bounds: Vec<usize>,
}

lineament_core::checked_serde!(Grouped);

impl Grouped {
    pub fn new(training: &Features, classes: Classes) -> Self {
        let sizes = classes.members.iter().map(Vec::len).collect();
        Self::sorted(training.select(classes.members.into_iter().flatten()), classes.labels, sizes)
    }

    /// Takes rows that lie class by class, in classes of the given sizes.
    pub fn sorted(rows: Features, labels: Vec<usize>, sizes: Vec<usize>) -> Self {
        let mut bounds = vec![0];
        sizes.iter().for_each(|size| bounds.push(bounds[bounds.len() - 1] + size));
        Self { samples: Normed::owned(rows), labels, bounds }
    }

    #[cfg(feature = "serde")]
    fn checked(self) -> Result<Self> {
        self.samples.rows.training_set()?;
        Error::same_length("class bounds", self.labels.len() + 1, self.bounds.len())?;
        let whole = self.bounds[0] == 0 && self.bounds[self.labels.len()] == self.len();
        let rising = self.bounds.is_sorted_by(|a, b| a < b);
        Error::require(whole && rising, "bounds", "a partition of the rows", &self.bounds)?;
        Ok(self)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.samples.rows.len()
    }

    pub fn members(&self, class: usize) -> Range<usize> {
        self.bounds[class]..self.bounds[class + 1]
    }
}
