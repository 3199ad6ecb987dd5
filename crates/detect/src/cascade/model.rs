//! Reads the embedded SeetaFace model: little-endian 32-bit counts and real numbers.
//!
//! It has tiers of branches. A branch is its stages, each with its kind first, and then the branches
//! that feed it. In this model three boosted branches feed one chain of three networks.

use std::array::from_fn;
use std::sync::LazyLock;

use super::boosted::{Boosted, GROUP, Group};
use super::network::{Layer, Network};
use super::surf::patches;

pub struct Model {
    pub boosted: Vec<Boosted>,
    pub networks: [Network; 3],
}

pub static MODEL: LazyLock<Model> = LazyLock::new(|| {
    let mut words = Words(include_bytes!("../../model/seeta_fd_frontal_v1.0.bin").as_chunks().0);
    let (mut boosted, mut networks) = (Vec::new(), Vec::new());
    for _tier in 0..words.count() {
        for _branch in 0..words.count() {
            for _stage in 0..words.count() {
                match words.count() {
                    0 => boosted.push(words.boosted()),
                    _ => networks.push(words.network()),
                }
            }
            let feeders = words.count();
            words.take(feeders);
        }
    }
    Model { boosted, networks: networks.try_into().ok().expect("the model has three networks") }
});

/// The model's bit for each of a multi-block pattern's.
const BITS: [usize; 8] = [4, 2, 1, 0, 3, 5, 6, 7];
/// From the corner of nine 3×3 blocks, by which the model places them, to their centre.
const CENTRE: usize = 4;

struct Words(&'static [[u8; 4]]);

impl Words {
    fn take(&mut self, count: usize) -> &'static [[u8; 4]] {
        self.0.split_off(..count).expect("the model is whole")
    }

    /// The model writes −1 for none.
    fn count(&mut self) -> usize {
        i32::from_le_bytes(self.take(1)[0]).max(0) as usize
    }

    fn reals(&mut self, count: usize) -> Vec<f32> {
        self.take(count).iter().map(|&word| f32::from_le_bytes(word)).collect()
    }

    fn boosted(&mut self) -> Boosted {
        let (patterns, codes) = (self.count(), self.count() + 1);
        let corners: Vec<_> = (0..patterns).map(|_| (self.count(), self.count())).collect();
        let thresholds = self.reals(patterns);
        let theirs: [usize; 256] = from_fn(|code| (0..8).map(|k| (code >> k & 1) << BITS[k]).sum());
        let group = |(corners, thresholds): (&[(usize, usize); GROUP], &[f32; GROUP])| {
            let weights = self.reals(GROUP * codes);
            Group {
                places: corners.map(|(x, y)| (y + CENTRE, x + CENTRE)),
                weights: from_fn(|pattern| theirs.map(|code| weights[pattern * codes + code])),
                threshold: thresholds[GROUP - 1],
            }
        };
        corners.as_chunks().0.iter().zip(thresholds.as_chunks().0).map(group).collect()
    }

    fn network(&mut self) -> Network {
        let (widths, count, all) = (self.count(), self.count(), patches());
        let patches = (0..count).map(|_| all[self.count() - 1]).collect();
        let (threshold, mut inputs) = (self.reals(1)[0], self.count());
        let layer = |_| {
            let outputs = self.count();
            let weights = self.reals(outputs * std::mem::replace(&mut inputs, outputs));
            Layer::new(&weights, &self.reals(outputs))
        };
        Network { patches, threshold, layers: (1..widths).map(layer).collect() }
    }
}
