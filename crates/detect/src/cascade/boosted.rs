//! The funnel's first stage: sums of weights that multi-block patterns look up.

use std::collections::BTreeSet;

use lineament_core::{AsGrey, Operator, Result, Size, View, vectorized};
use lineament_operators::{Labels, MbLbp};

use super::SIDE;

/// The pixels between windows.
const STEP: usize = 4;
/// The least standard deviation of a window's grey levels.
const CONTRAST: u64 = 10;
/// How many weights are added before a window may be rejected.
pub const GROUP: usize = 10;

/// One classifier, for one range of head poses.
pub type Boosted = Vec<Group>;

pub struct Group {
    /// The row and column in the window of each pattern's centre.
    pub places: [(usize, usize); GROUP],
    /// Each pattern's weight for each code.
    pub weights: [[f32; 256]; GROUP],
    /// The least sum so far that goes on.
    pub threshold: f32,
}

/// The top and left of each window that some classifier accepts.
pub fn proposals(classifiers: &[Boosted], pixels: View<u8>) -> Result<Vec<(usize, usize)>> {
    let Size { rows, columns } = pixels.size();
    // The model's bits are set where the centre is the brighter, so it sees the negative.
    let negative = vectorized!(pixels.map(|level| !level));
    let codes = MbLbp::new(Size::new(3, 3))?.labels(Labels::Plain)?.encode(negative.as_grey())?;
    let codes = codes.layers()[0].labels().as_slice();
    let (mut corners, mut windows) = (BTreeSet::new(), Vec::new());
    for classifier in classifiers {
        let mut accepted = Vec::new();
        for top in (0..=rows - SIDE).step_by(STEP) {
            windows.clear();
            windows
                .extend((0..=columns - SIDE).step_by(STEP).map(|left| (top * columns + left, 0.0)));
            classifier.iter().for_each(|group| group.sift(codes, columns, &mut windows));
            accepted.extend(windows.iter().filter(|&&(corner, _)| has_contrast(pixels, corner)));
        }
        corners.extend(peaks(accepted, columns));
    }
    Ok(corners.into_iter().map(|corner| (corner / columns, corner % columns)).collect())
}

impl Group {
    /// Adds to the sum of each window, given by the index of its corner, and drops those that fail.
    fn sift(&self, codes: &[u16], columns: usize, windows: &mut Vec<(usize, f32)>) {
        if windows.is_empty() {
            return;
        }
        // Of one length, so that a window's index is checked once.
        let corners = codes.len() - (SIDE - 1) * (columns + 1);
        let codes = self.places.map(|(row, column)| &codes[row * columns + column..][..corners]);
        let mut kept = 0;
        for index in 0..windows.len() {
            let (corner, mut sum) = windows[index];
            for (codes, weights) in codes.iter().zip(&self.weights) {
                sum += weights[usize::from(codes[corner] as u8)];
            }
            // No branch: which windows pass cannot be predicted.
            windows[kept] = (corner, sum);
            kept += usize::from(sum >= self.threshold);
        }
        windows.truncate(kept);
    }
}

fn has_contrast(pixels: View<u8>, corner: usize) -> bool {
    let (top, left) = (corner / pixels.size().columns, corner % pixels.size().columns);
    let (mut sums, mut squares) = ([0_u32; SIDE], [0_u32; SIDE]);
    vectorized!(for row in top..top + SIDE {
        for (column, &level) in pixels.row(row)[left..][..SIDE].iter().enumerate() {
            sums[column] += u32::from(level);
            squares[column] += u32::from(level).pow(2);
        }
    });
    let [sum, squares] = [sums, squares].map(|columns| u64::from(columns.iter().sum::<u32>()));
    let area = (SIDE * SIDE) as u64;
    area * squares - sum * sum > (CONTRAST * area).pow(2)
}

/// The corners that are left when each window, from the best down, takes the place of its neighbours.
fn peaks(mut windows: Vec<(usize, f32)>, columns: usize) -> BTreeSet<usize> {
    windows.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut kept = BTreeSet::new();
    for (corner, _) in windows {
        let near = [STEP, STEP * columns].map(|step| [corner + step, corner.wrapping_sub(step)]);
        if !near.as_flattened().iter().any(|neighbour| kept.contains(neighbour)) {
            kept.insert(corner);
        }
    }
    kept
}
