//! Products that skip the left rows' zeros, which are most of a fine histogram.
//!
//! Counts are taken in adjacent pairs. The right rows are transposed, so that one vector holds the
//! same pair of many rows, and each left pair that is not zero multiplies a few such vectors.

use std::ops::Range;

use fearless_simd::prelude::*;
use lineament_core::math::transposed;
use lineament_core::{Result, parallel, vectorized};

use crate::ranges;

/// The pairs in a step, for which the transposed rows stay in the first-level cache.
const PAIRS: usize = 128;
/// The vectors of sums that a left row holds in registers.
const VECTORS: usize = 8;
/// The steps that are listed at once, and summed in 32 bits.
const STEPS: usize = 16;
/// With this many rows on its shorter side, a block spends half its time listing and transposing.
const HALVED: usize = 90;

/// A left pair that is not zero, and its place in its step.
#[derive(Clone, Copy, Default)]
struct Entry {
    pair: u32,
    place: u32,
}

/// One step of a row, with zeros past its end.
#[inline(always)]
fn pairs(row: &[u8], step: usize) -> [u32; PAIRS] {
    let (from, mut to) = (&row[2 * PAIRS * step..], [0_u16; 2 * PAIRS]);
    match from.first_chunk::<{ 2 * PAIRS }>() {
        Some(whole) => (0..2 * PAIRS).for_each(|at| to[at] = whole[at].into()),
        None => to.iter_mut().zip(from).for_each(|(to, &count)| *to = count.into()),
    }
    bytemuck::cast(to)
}

/// The left rows' entries in some steps: step by step, and in each row by row.
#[derive(Default)]
struct Listing {
    entries: Vec<Vec<Entry>>,
    lengths: Vec<Vec<u16>>,
}

impl Listing {
    #[inline(always)]
    fn fill(&mut self, rows: &[&[u8]], steps: Range<usize>) {
        self.entries.resize(steps.len(), Vec::new());
        self.lengths.resize(steps.len(), Vec::new());
        self.entries.iter_mut().for_each(Vec::clear);
        self.lengths.iter_mut().for_each(Vec::clear);
        let mut found = [Entry::default(); PAIRS];
        for row in rows {
            for (step, (entries, lengths)) in
                steps.clone().zip(self.entries.iter_mut().zip(&mut self.lengths))
            {
                let mut length = 0;
                for (place, pair) in (0..).zip(pairs(row, step)) {
                    found[length % PAIRS] = Entry { pair, place };
                    length += usize::from(pair != 0);
                }
                entries.extend_from_slice(&found[..length]);
                lengths.push(length as u16);
            }
        }
    }
}

/// The block's sums, column by column, if that is quicker than a kernel with which the largest blocks
/// break even when `share` of the left pairs are not zero.
pub(super) fn block_sums(
    left: &[&[u8]],
    right: &[&[u8]],
    lower: bool,
    share: f32,
) -> Option<Result<Vec<f64>>> {
    let shorter = left.len().min(right.len());
    if shorter < HALVED / 2 {
        return None;
    }
    let share = share * shorter as f32 / (shorter + HALVED) as f32;
    let sample = left
        .iter()
        .step_by(left.len() / 4)
        .flat_map(|row| row.as_chunks::<2>().0.iter().step_by(7));
    let (filled, all) = sample.fold((0_usize, 0_usize), |(filled, all), &pair| {
        (filled + usize::from(pair != [0; 2]), all + 1)
    });
    (filled as f32 <= share * all as f32)
        .then(|| vectorized!(simd => sums(simd, left, right, lower)))
}

#[inline(always)]
fn sums<S: Simd>(simd: S, rows: &[&[u8]], columns: &[&[u8]], lower: bool) -> Result<Vec<f64>> {
    let (lanes, zeros) = (S::i32s::LEN, [S::i32s::splat(simd, 0); VECTORS]);
    let width = VECTORS * lanes;
    let mut totals = vec![vec![0.0; rows.len() * width]; columns.len().div_ceil(width)];
    let (mut listing, mut sums, mut turned) =
        (Listing::default(), vec![zeros; rows.len()], [zeros; PAIRS]);
    for steps in ranges(rows[0].len().div_ceil(2 * PAIRS), STEPS) {
        parallel::checkpoint()?;
        listing.fill(rows, steps.clone());
        for (index, (panel, totals)) in columns.chunks(width).zip(&mut totals).enumerate() {
            let top = if lower { index * width } else { 0 };
            for (step, (entries, lengths)) in
                steps.clone().zip(listing.entries.iter().zip(&listing.lengths))
            {
                transpose(simd, panel, step, &mut turned);
                let mut entries =
                    &entries[lengths[..top].iter().map(|&length| usize::from(length)).sum()..];
                for (sums, &length) in sums[top..].iter_mut().zip(&lengths[top..]) {
                    let (own, mut held);
                    ((own, entries), held) = (entries.split_at(length.into()), *sums);
                    for entry in own {
                        let pair: S::i16s = S::u32s::splat(simd, entry.pair).bitcast();
                        for (sum, others) in
                            held.iter_mut().zip(&turned[entry.place as usize % PAIRS])
                        {
                            *sum += pair.pairwise_dot_product(others.bitcast::<S::i16s>());
                        }
                    }
                    *sums = held;
                }
            }
            for (sums, totals) in sums.iter_mut().zip(totals.chunks_exact_mut(width)).skip(top) {
                for (sum, totals) in sums.iter().zip(totals.chunks_exact_mut(lanes)) {
                    totals
                        .iter_mut()
                        .zip(sum.as_slice())
                        .for_each(|(total, &sum)| *total += f64::from(sum));
                }
                *sums = zeros;
            }
        }
    }
    let mut all = Vec::with_capacity(rows.len() * columns.len());
    for column in 0..columns.len() {
        all.extend(totals[column / width][column % width..].iter().step_by(width));
    }
    Ok(all)
}

/// Writes one step of some rows, pair by pair. Lanes past the last row hold anything.
#[inline(always)]
fn transpose<S: Simd>(simd: S, rows: &[&[u8]], step: usize, to: &mut [[S::i32s; VECTORS]; PAIRS]) {
    let (lanes, mut lines) = (S::i32s::LEN, [[0; PAIRS]; 16]);
    for (vector, rows) in rows.chunks(lanes).enumerate() {
        for (line, row) in lines.iter_mut().zip(rows) {
            *line = pairs(row, step);
        }
        for (part, to) in to.chunks_exact_mut(lanes).enumerate() {
            let mut square = [S::f32s::splat(simd, 0.0); 16];
            for lane in 0..lanes {
                square[lane] =
                    S::u32s::from_slice(simd, &lines[lane][part * lanes..][..lanes]).bitcast();
            }
            square = transposed::<S>(square);
            for lane in 0..lanes {
                to[lane][vector] = square[lane].bitcast();
            }
        }
    }
}
