//! The eigenproblem of a tridiagonal matrix, by Cuppen's division.
//!
//! Cut at an entry `β` below the diagonal, the matrix is two halves plus a term of rank one. On the
//! halves' eigenvectors it is `D + ρ z zᵀ`, which is the [secular](super::secular) problem.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::{evd, matmul::matmul};
use faer::{Accum, ColMut, ColRef, MatMut, MatRef, Par};
use lineament_core::{Error, Result, memory, parallel};
use nalgebra::DMatrix;

use super::Element;
use super::secular::Secular;
use crate::dense::{view, view_mut};

/// Up to this size the QR algorithm is quicker.
const LEAF: usize = 16;
/// From this size the halves are worth a thread each.
const THREADED: usize = 128;

/// All eigenvalues, rising, and the eigenvectors of the first few.
pub(super) type Spectrum<T> = (Vec<f64>, DMatrix<T>);

/// `below` has the length of `diagonal`; its last entry is not read.
pub(super) fn solve<T: Element>(
    diagonal: &[f64],
    below: &[f64],
    count: usize,
) -> Result<Spectrum<T>> {
    let (size, cut) = (diagonal.len(), diagonal.len() / 2);
    if size <= LEAF {
        let (values, vectors) = leaf(diagonal, below)?;
        return Ok((values, vectors.columns(0, count).map(nalgebra::convert)));
    }
    let (link, mut diagonal) = (below[cut - 1], diagonal.to_vec());
    diagonal[cut - 1..=cut].iter_mut().for_each(|entry| *entry -= link.abs());
    let half = |part: std::ops::Range<usize>| {
        solve::<T>(&diagonal[part.clone()], &below[part.clone()], part.len())
    };
    let halves = match size {
        THREADED.. => parallel::try_map([0..cut, cut..size], half)?,
        _ => vec![half(0..cut)?, half(cut..size)?],
    };
    let (upper, lower) = (&halves[0].1, &halves[1].1);
    let (last, first) = (upper.row(cut - 1), lower.row(0));
    let ends = last
        .iter()
        .map(|&end| end.into())
        .chain(first.iter().map(|&end| link.signum() * end.into()));
    let z = ends.map(|end: f64| end * std::f64::consts::FRAC_1_SQRT_2).collect();
    let poles = [&halves[0].0[..], &halves[1].0].concat();
    let update = Update::new(poles, z, 2.0 * link.abs(), T::default_epsilon().into());

    let mut vectors = memory::filled(T::zero(), size * count);
    let width = count.div_ceil(4).clamp(96, 256);
    parallel::try_map(
        vectors.chunks_mut(size * width).zip(update.pairs.chunks(width)),
        |(to, pairs)| {
            let (width, mut mixes, mut scratch) =
                (to.len() / size, vec![T::zero(); to.len()], Vec::new());
            for (mix, &(_, source)) in mixes.chunks_mut(size).zip(pairs) {
                update.vector(source, mix, &mut scratch);
            }
            let from = MatRef::from_column_major_slice(&mixes, size, width).split_at_row(cut);
            let to = MatMut::from_column_major_slice_mut(to, size, width).split_at_row_mut(cut);
            matmul(to.0, Accum::Replace, view(upper), from.0, T::one(), Par::Seq);
            matmul(to.1, Accum::Replace, view(lower), from.1, T::one(), Par::Seq);
            Result::<()>::Ok(())
        },
    )?;
    Ok((update.pairs.iter().map(|pair| pair.0).collect(), DMatrix::from_vec(size, count, vectors)))
}

fn leaf(diagonal: &[f64], below: &[f64]) -> Result<Spectrum<f64>> {
    let (size, all) = (diagonal.len(), evd::ComputeEigenvectors::Yes);
    let (mut values, mut vectors) = (vec![0.0; size], DMatrix::zeros(size, size));
    let scratch = evd::self_adjoint_evd_scratch::<f64>(size, all, Par::Seq, Default::default());
    evd::tridiagonal_self_adjoint_evd(
        ColRef::from_slice(diagonal).as_diagonal(),
        ColRef::from_slice(below).as_diagonal(),
        ColMut::from_slice_mut(&mut values).as_diagonal_mut(),
        Some(view_mut(&mut vectors)),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .map_err(|_| Error::Unusable("the eigenproblem did not converge".into()))?;
    Ok((values, vectors))
}

/// Where an eigenvector of `D + ρ z zᵀ` comes from.
#[derive(Clone, Copy)]
enum Source {
    /// An axis that the update leaves alone.
    Axis(usize),
    Root(usize),
}

/// The eigenpairs of `D + ρ z zᵀ`, for any diagonal and a unit `z`.
struct Update {
    /// By rising eigenvalue.
    pairs: Vec<(f64, Source)>,
    /// Rotations of two axes, as their cosine and sine, that gave the first no share in `z`.
    rotations: Vec<([usize; 2], [f64; 2])>,
    /// The axes that are left for the secular problem.
    coupled: Vec<usize>,
    secular: Secular,
}

impl Update {
    fn new(mut poles: Vec<f64>, mut z: Vec<f64>, rho: f64, epsilon: f64) -> Self {
        // The whole matrix has entries near 1, so the floor only keeps squares from underflowing.
        let largest = poles.iter().fold(rho.max(1e-30), |largest, pole| largest.max(pole.abs()));
        let negligible = 2.0 * epsilon * largest;
        let mut order: Vec<usize> = (0..poles.len()).collect();
        order.sort_by(|&a, &b| poles[a].total_cmp(&poles[b]));
        let (mut pairs, mut rotations, mut coupled) = (Vec::new(), Vec::new(), Vec::<usize>::new());
        for axis in order {
            if rho * z[axis].abs() <= negligible {
                pairs.push((poles[axis], Source::Axis(axis)));
                continue;
            }
            if let Some(&before) = coupled.last() {
                let (length, gap) =
                    ((z[axis].powi(2) + z[before].powi(2)).sqrt(), poles[axis] - poles[before]);
                let (cos, sin) = (z[axis] / length, z[before] / length);
                if (gap * cos * sin).abs() <= negligible {
                    pairs.push((poles[before] + gap * sin * sin, Source::Axis(before)));
                    (poles[axis], z[axis]) = (poles[axis] - gap * sin * sin, length);
                    rotations.push(([before, axis], [cos, sin]));
                    coupled.pop();
                }
            }
            coupled.push(axis);
        }
        let [poles, z] =
            [poles, z].map(|all| coupled.iter().map(|&axis| all[axis]).collect::<Vec<_>>());
        let secular = Secular::new(poles, &z, rho, (epsilon / 8.0).max(4.0 * f64::EPSILON));
        pairs.extend(secular.values().zip((0..).map(Source::Root)));
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { pairs, rotations, coupled, secular }
    }

    /// Writes a unit eigenvector over zeros.
    fn vector<T: Element>(&self, source: Source, to: &mut [T], scratch: &mut Vec<f64>) {
        match source {
            Source::Axis(axis) => to[axis] = T::one(),
            Source::Root(index) => {
                let factor = self.secular.vector(index, scratch).recip();
                for (&axis, value) in self.coupled.iter().zip(&*scratch) {
                    to[axis] = nalgebra::convert(factor * value);
                }
            }
        }
        for &([first, second], [cos, sin]) in self.rotations.iter().rev() {
            let (a, b): (f64, f64) = (to[first].into(), to[second].into());
            [to[first], to[second]] = [cos * a + sin * b, cos * b - sin * a].map(nalgebra::convert);
        }
    }
}
