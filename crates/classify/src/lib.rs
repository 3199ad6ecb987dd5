#![doc = include_str!("../README.md")]

mod bins;
mod bytes;
mod classifier;
mod committee;
mod crc;
mod fusion;
mod grouped;
mod harmonic;
mod linear;
mod metric;
mod nearest;
mod normed;
mod ridge;
mod svm;

pub use classifier::{Classifier, nearest_labels};
pub use committee::{Committee, CommitteeParams, Comparison, Outputs, Panel, Template};
pub use crc::{Crc, CrcParams};
pub use fusion::{Fusion, FusionParams};
pub use lineament_core::{Error, Result};
pub use lineament_linalg::Samples;
pub use metric::{
    Metric, chi_square_distances, cosine_similarities, euclidean_distances, intersections,
    l1_distances,
};
pub use nalgebra;
pub use nearest::{NearestNeighbor, NearestNeighborParams};
pub use ridge::{Ridge, RidgeParams};
pub use svm::{Svm, SvmParams};
