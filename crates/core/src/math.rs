//! Arithmetic on whole vectors, with the same rounding on every CPU.

use std::f32::consts::{FRAC_1_SQRT_2, LOG2_E};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: f32x16<S>, coefficients: [f32; N]) -> f32x16<S> {
    let mut sum = f32x16::splat(x.simd, coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum.mul_add_precise(x, coefficient);
    }
    sum
}

/// log₂ of positive numbers, by the series of atanh.
#[inline(always)]
pub fn log2<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    const TERMS: [f32; 4] = [LOG2_E / 3.5, LOG2_E / 2.5, LOG2_E / 1.5, LOG2_E / 0.5];
    let bits: i32x16<S> = x.bitcast();
    let exponent = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa: f32x16<S> = (bits - (exponent << 23)).bitcast();
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    s.mul_add_precise(polynomial(s * s, TERMS), exponent.to_float::<f32x16<S>>())
}

/// 2^(x × factor) for exponents from −125 to 127, by Taylor's series around a whole number.
#[inline(always)]
pub fn exp2<S: Simd>(x: f32x16<S>, factor: f32) -> f32x16<S> {
    const ROUNDER: f32 = 12_582_912.0;
    const TERMS: [f32; 7] = {
        let (mut terms, mut n) = ([1.0; 7], 1);
        while n < 7 {
            terms[6 - n] = terms[7 - n] / (LOG2_E * n as f32);
            n += 1;
        }
        terms
    };
    let whole = x.mul_add_precise(factor, ROUNDER);
    let fraction = polynomial(x.mul_sub_precise(factor, whole - ROUNDER), TERMS);
    f32x16::from_bits(fraction.to_bits() + (whole.to_bits() << 23))
}

/// The largest absolute value, or NaN if there is one. As integers, magnitudes keep their order.
pub fn largest_magnitude(values: &[f32]) -> f32 {
    let bits = crate::vectorized!(values.iter().fold(0, |bits, x| bits.max(x.abs().to_bits())));
    f32::from_bits(bits)
}

/// Transposes the square that the first vectors make, as many as each has lanes.
#[inline(always)]
pub fn transposed<S: Simd>(mut square: [S::f32s; 16]) -> [S::f32s; 16] {
    square = interleave::<S>(interleave::<S>(square));
    if S::f32s::LEN >= 8 {
        square = interleave::<S>(square);
    }
    if S::f32s::LEN >= 16 {
        square = interleave::<S>(square);
    }
    square
}

/// Loads the square at the start of `lines`, whose rows lie `stride` apart, and transposes it.
#[inline(always)]
pub fn load_transposed<S: Simd>(simd: S, lines: &[f32], stride: usize) -> [S::f32s; 16] {
    let (side, mut square) = (S::f32s::LEN, [S::f32s::splat(simd, 0.0); 16]);
    for row in 0..side {
        square[row] = S::f32s::from_slice(simd, &lines[row * stride..][..side]);
    }
    transposed::<S>(square)
}

/// Interleaves each row of a square with the row half a square below. Done log₂(side) times, that
/// transposes it.
#[inline(always)]
fn interleave<S: Simd>(rows: [S::f32s; 16]) -> [S::f32s; 16] {
    let (mut mixed, half) = (rows, S::f32s::LEN / 2);
    for row in 0..half {
        (mixed[2 * row], mixed[2 * row + 1]) = rows[row].interleave(rows[row + half]);
    }
    mixed
}
