//! Products of 16-bit numbers, which every CPU has.

use std::ops::Range;

use fearless_simd::{i16x16, i32x8, prelude::*};
use lineament_core::{Feature, Values};

use super::push;
use crate::panels::{Kernel, Panel, Sweep, Tag, runs, totals};

/// The largest number in a line: 2048 × 1023² < 2³¹.
const LARGEST: u16 = 1023;

pub(super) struct Words;

impl Kernel for Words {
    type Value = i16;

    #[inline(always)]
    fn pack<S: Simd>(_: S, row: &Feature, stretch: Range<usize>, _: bool, to: &mut Panel) {
        match row.values() {
            Values::U8(counts) => push(&counts[stretch], i16::from, |_| Tag::PLAIN, to),
            Values::U16(counts) => {
                let counts = &counts[stretch];
                push(counts, |count| (count & LARGEST).cast_signed(), |_| Tag::PLAIN, to);
                if counts.iter().fold(0, |bits, count| bits | count) > LARGEST {
                    let high = Tag { weight: (LARGEST + 1).into(), ..Tag::PLAIN };
                    push(counts, |count| (count / (LARGEST + 1)).cast_signed(), |_| high, to);
                }
            }
            Values::F32(_) => unreachable!("blocks with real rows take the floating-point route"),
        }
    }

    #[inline(always)]
    fn tile<S: Simd, const M: usize, const N: usize>(
        simd: S,
        left: [&[i16]; M],
        right: [&[i16]; N],
    ) -> [[f64; M]; N] {
        let steps = left[0].len() / 16;
        let (left, right) = (runs(left, steps), runs(right, steps));
        let mut sums = [[i32x8::splat(simd, 0); M]; N];
        for step in 0..steps {
            for row in 0..M {
                let a = i16x16::load_array_ref(simd, &left[row][step]);
                for column in 0..N {
                    let b = i16x16::load_array_ref(simd, &right[column][step]);
                    sums[column][row] += a.pairwise_dot_product(b);
                }
            }
        }
        totals(
            sums,
            #[inline(always)]
            |sum| sum.reduce_sum().into(),
        )
    }

    #[inline(always)]
    fn sweep<S: Simd>(simd: S, sweep: Sweep<'_>) {
        match S::u8s::LEN {
            32.. => sweep.run::<Self, S, 6, 2>(simd),
            _ => sweep.run::<Self, S, 2, 2>(simd),
        }
    }
}
