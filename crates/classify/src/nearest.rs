//! The nearest neighbour rule.

use lineament_core::{Result, vectorized};
use lineament_linalg::{Classes, Samples, ranges};
use nalgebra::DMatrix;

use crate::classifier::{Classifier, in_batches};
use crate::grouped::Grouped;
use crate::metric::{Metric, check_histograms};

/// How to fit a [`NearestNeighbor`].
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields, rename_all = "kebab-case")
)]
pub struct NearestNeighborParams {
    /// How samples are compared.
    pub metric: Metric,
}

impl NearestNeighborParams {
    /// Keeps the gallery's samples, one a row, with one label each.
    pub fn fit(&self, gallery: &dyn Samples, labels: &[usize]) -> Result<NearestNeighbor> {
        let gallery = gallery.training_set()?;
        if self.metric == Metric::ChiSquare {
            check_histograms(&gallery)?;
        }
        let classes = Classes::new(labels, gallery.len())?;
        Ok(NearestNeighbor { metric: self.metric, gallery: Grouped::new(&gallery, classes) })
    }
}

/// A class's similarity is that of its sample nearest to the probe.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NearestNeighbor {
    metric: Metric,
    gallery: Grouped,
}

impl NearestNeighbor {
    /// Parameters that compare by `metric`.
    pub fn params(metric: Metric) -> NearestNeighborParams {
        NearestNeighborParams { metric }
    }
}

impl Classifier for NearestNeighbor {
    fn classes(&self) -> &[usize] {
        &self.gallery.labels
    }

    fn similarities(&self, probes: &dyn Samples) -> Result<DMatrix<f32>> {
        let (gallery, classes) = (&self.gallery, self.classes().len());
        in_batches(probes, classes, 1, &|probes| {
            let (count, probes) = (probes.len(), self.metric.prepare(probes));
            let (mut best, mut class) = (vec![f32::MIN; count * classes], 0);
            // A million similarities at a time, whatever the gallery's size.
            for part in ranges(gallery.len(), (1 << 20) / count) {
                let found = self.metric.compare(&probes, &gallery.samples.part(part.clone()))?;
                vectorized!(for (sample, found) in part.zip(found.as_slice().chunks(count)) {
                    class += usize::from(sample == gallery.members(class).end);
                    for (best, &found) in best[class * count..].iter_mut().zip(found) {
                        *best = best.max(found);
                    }
                });
            }
            Ok(DMatrix::from_vec(count, classes, best))
        })
    }
}
