use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};
use lineament_core::{memory, vectorized};

/// How each histogram is scaled. An empty histogram stays zero.
///
/// ```
/// let mut histograms = [3.0, 4.0, 0.0, 0.0];
/// lineament_pooling::Norm::L2.apply(&mut histograms, 2);
/// assert_eq!(histograms, [0.6, 0.8, 0.0, 0.0]);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Norm {
    /// Not at all.
    #[default]
    None,
    /// To a unit sum of magnitudes.
    L1,
    /// To unit length.
    L2,
    /// To unit length, clipped at 0.2, and to unit length again.
    L2Hys,
}

impl Norm {
    /// Normalises each run of `bins` values in place.
    pub fn apply(self, histograms: &mut [f32], bins: usize) {
        let bins = bins.min(histograms.len()).max(1);
        match self {
            Self::None => {}
            Self::L1 => vectorized!(simd => scale::<_, false>(simd, histograms, bins, 1.0)),
            Self::L2 | Self::L2Hys => {
                let ceilings: &[f32] = if self == Self::L2 { &[1.0] } else { &[0.2, 1.0] };
                for &ceiling in ceilings {
                    vectorized!(simd => scale::<_, true>(simd, histograms, bins, ceiling));
                }
            }
        }
    }
}

/// Sixteen values from `at`, with zeros from `end` on.
#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32], at: usize, end: usize) -> f32x16<S> {
    let loaded = match values.get(at..at + 16) {
        Some(chunk) => f32x16::from_slice(simd, chunk),
        None => f32x16::from_fn(simd, |lane| values.get(at + lane).copied().unwrap_or(0.0)),
    };
    let inside = u32x16::from_fn(simd, |lane| lane as u32).simd_lt((end - at).min(16) as u32);
    inside.select(loaded, f32x16::splat(simd, 0.0))
}

#[inline(always)]
fn scale<S: Simd, const SQUARED: bool>(simd: S, values: &mut [f32], bins: usize, ceiling: f32) {
    let values =
        if bins <= 16 { scale_short::<S, SQUARED>(simd, values, bins, ceiling) } else { values };
    let batch = bins * (1024 / bins).max(1);
    // Each value's factor. Scaling a batch in one run leaves no short, unaligned tails.
    let mut factors = memory::filled(0.0, batch.min(values.len()) + 16);
    for first in (0..values.len()).step_by(batch) {
        let last = values.len().min(first + batch);
        for start in (first..last).step_by(bins) {
            let (end, mut sums) = (last.min(start + bins), f32x16::splat(simd, 0.0));
            for at in (start..end).step_by(16) {
                let chunk = load(simd, values, at, end);
                sums += if SQUARED { chunk * chunk } else { chunk.abs() };
            }
            let factor = factor::<SQUARED>(sums.reduce_sum());
            for at in (start..end).step_by(16) {
                factors[at - first..][..16].fill(factor);
            }
        }
        for (value, factor) in values[first..last].iter_mut().zip(&factors) {
            *value = (*value * factor).min(ceiling);
        }
    }
}

/// Scales histograms that fit a vector while a whole one can be loaded, and gives back the rest.
#[inline(always)]
fn scale_short<S: Simd, const SQUARED: bool>(
    simd: S,
    values: &mut [f32],
    bins: usize,
    ceiling: f32,
) -> &mut [f32] {
    let (zero, mut start) = (f32x16::splat(simd, 0.0), 0);
    let inside = u32x16::from_fn(simd, |lane| lane as u32).simd_lt(bins as u32);
    let Some(first) = values.first_chunk() else { return values };
    let mut chunk = f32x16::load_array_ref(simd, first);
    // Loading the next before storing this one keeps the two from waiting on each other.
    while let Some(next) = values[start + bins..].first_chunk() {
        let (own, next) = (inside.select(chunk, zero), f32x16::load_array_ref(simd, next));
        let factor = factor::<SQUARED>(if SQUARED { own * own } else { own.abs() }.reduce_sum());
        inside.select((own * factor).min(ceiling), chunk).store_slice(&mut values[start..][..16]);
        (chunk, start) = (next, start + bins);
    }
    &mut values[start..]
}

#[inline(always)]
fn factor<const SQUARED: bool>(sum: f32) -> f32 {
    let norm = if SQUARED { sum.sqrt() } else { sum };
    if norm >= f32::MIN_POSITIVE { 1.0 / norm } else { 0.0 }
}
