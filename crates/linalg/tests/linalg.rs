//! Every product and solver against its plain definition.

use lineament_core::cpu::Level;
use lineament_core::parallel::Stop;
use lineament_core::{Error, Feature, Features};
use lineament_linalg::*;
use nalgebra::DMatrix;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn noise(seed: usize) -> u32 {
    let mixed = (seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
}

fn random(rows: usize, columns: usize, seed: usize) -> DMatrix<f64> {
    let value = |row, column| f64::from(noise(seed + row * 7919 + column) % 2001) / 1000.0 - 1.0;
    DMatrix::from_fn(rows, columns, value)
}

/// Counts below `limit`, with a large one in every fifth row.
fn counts(rows: usize, dimension: usize, limit: u32, seed: usize) -> Features {
    let row = |row: usize| {
        let mut counts: Vec<_> =
            (0..dimension).map(|at| noise(seed + row * dimension + at) % limit).collect();
        if row % 5 == 4 {
            counts[row % dimension] = 361;
        }
        Feature::from_counts(&counts)
    };
    Features::new((0..rows).map(row).collect()).unwrap()
}

fn plain(features: &Features) -> DMatrix<f64> {
    DMatrix::from_row_slice(features.len(), features.dimension(), &features.to_vec()).cast()
}

#[track_caller]
fn assert_close(found: DMatrix<f64>, expected: DMatrix<f64>, tolerance: f64) {
    let error = (found - &expected).amax();
    assert!(error <= tolerance * expected.amax().max(1.0), "off by {error}");
}

/// Blocks of these sizes skip zeros below AVX-512. A few rows are full, to reach the sums' limit.
#[test]
fn products_of_sparse_counts_are_exact() {
    for (count, dimension) in [(400, 1), (401, 515), (530, 4097)] {
        let row = |row: usize| {
            let sparse =
                |at| Some(noise(row * dimension + at)).filter(|noise| noise >> 8 & 15 == 0);
            let byte = |at| if row % 97 == 50 { 255 } else { sparse(at).unwrap_or(0) as u8 };
            Feature::from_bytes((0..dimension).map(byte).collect())
        };
        let rows = Features::new((0..count).map(row).collect()).unwrap();
        let expected = mul_tr(&plain(&rows), &plain(&rows)).unwrap().cast::<f32>();
        for level in Level::available() {
            assert!(level.run(|| gram(&rows)).unwrap() == expected, "{}", level.name());
            let across = level.run(|| products(&rows.select(0..390), &rows)).unwrap();
            assert!(across == expected.rows(0, 390), "{}", level.name());
        }
    }
}

/// Constant rows reach each kernel's limits, among rows so small that the narrowest is chosen.
#[test]
fn count_products_are_exact_at_the_limits_of_each_kernel() {
    for count in [15_u16, 16, 127, 128, 255, 256, 1023, 1024, 65535] {
        for length in [2, 64, 96, 4096, 4100] {
            let row = |count| Feature::from_counts(&vec![count; length]).scaled(0.3).unwrap();
            let counts = [count, 1, 0, 3, count, 2, 1];
            let rows = Features::new(counts.map(row).to_vec()).unwrap();
            let sum =
                |a: usize, b: usize| f64::from(counts[a]) * f64::from(counts[b]) * length as f64;
            let expected = DMatrix::from_fn(7, 7, |a, b| f64::from(0.3_f32).powi(2) * sum(a, b));
            for level in Level::available() {
                let found = level.run(|| gram(&rows)).unwrap();
                assert_eq!(found, expected.clone().cast(), "{count} × {length}, {}", level.name());
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn count_products_are_exact(
        rows in 1..15_usize,
        columns in 1..110_usize,
        dimension in prop_oneof![1..200_usize, 4000..9000_usize],
        limit in prop::sample::select(vec![2, 12, 27, 60, 128, 256, 1024, 65536]),
    ) {
        let (a, b) = (counts(rows, dimension, limit, 1), counts(columns, dimension, limit, 77));
        let (across, within) = (plain(&a) * plain(&b).transpose(), plain(&b) * plain(&b).transpose());
        for level in Level::available() {
            prop_assert!(level.run(|| products(&a, &b))? == across.clone().cast::<f32>());
            prop_assert!(level.run(|| gram(&b))? == within.clone().cast::<f32>());
            let first = level.run(|| products(&a.select([0]), &b.select(0..columns.min(4))))?;
            prop_assert!(first == across.view((0, 0), first.shape()).into_owned().cast::<f32>());
            let norms = level.run(|| squared_norms(&b));
            prop_assert!(norms == within.diagonal().as_slice());
        }
    }

    #[test]
    fn centred_products_match(rows in 1..130_usize, dimension in 1..700_usize, axes in 1..9_usize) {
        let mut features = counts(rows, dimension, 300, 3);
        features.append(&*random(2, dimension, 5).features()?)?;
        features.append(&Features::new(vec![features.row(0).clone().scaled(0.25)?])?)?;
        let (mut x, origin) = (plain(&features), mean(&features));
        assert_close(gram(&features)?.cast(), &x * x.transpose(), 1e-5);
        let centre = x.row_mean();
        x.row_iter_mut().for_each(|mut row| row -= &centre);
        let centred = Centred::new(&features, &origin)?;
        assert_close(centred.gram()?.cast(), &x * x.transpose(), 1e-5);
        assert_close(centred.scatter()?, x.transpose() * &x, 1e-5);
        let (axes, weights) = (random(dimension, axes, 9), random(rows + 3, axes, 11));
        assert_close(centred.times(&axes.clone().cast())?.cast(), &x * axes, 1e-4);
        let sums = centred.transposed_times(&weights.clone().cast())?;
        assert_close(sums.cast(), x.transpose() * weights, 1e-4);
    }

    #[test]
    fn matrix_products_match(rows in 0..200_usize, depth in 0..200_usize, columns in 0..200_usize) {
        let (a, b) = (random(rows, depth, 1), random(depth, columns, 2));
        assert_close(mul(&a, &b)?, &a * &b, 1e-12);
        assert_close(tr_mul(&a.transpose(), &b)?, &a * &b, 1e-12);
        assert_close(mul_tr(&a, &a)?, &a * a.transpose(), 1e-12);
    }

    #[test]
    fn triangular_products_match(size in 120..220_usize) {
        let full = random(size, size, 1);
        let all = [full.upper_triangle(), full.lower_triangle(), DMatrix::from_diagonal(&full.diagonal()), full];
        for (a, b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
            assert_close(mul_tr(a, b)?, a * b.transpose(), 1e-12);
        }
    }

    #[test]
    fn eigenvectors_diagonalise(size in 1..300_usize, rank in 1..400_usize, power in -20..20) {
        let x = random(size, rank, 4);
        let (a, scale, count) = (&x * x.transpose(), 10_f64.powi(power), size.div_ceil(2));
        let (single, double) = (eigen((&a * scale).cast::<f32>(), count)?, eigen(&a * scale, count)?);
        let values = single.values.iter().map(|&value| value.into()).collect();
        let single = Eigen { values, vectors: single.vectors.cast() };
        for (Eigen { values, vectors }, tolerance) in [(single, 1e-4), (double, 1e-11)] {
            prop_assert!(values.is_sorted_by(|a, b| a >= b));
            let scaled = DMatrix::from_fn(size, count, |i, j| vectors[(i, j)] * values[j] / scale);
            assert_close(&a * &vectors, scaled, tolerance);
            assert_close(vectors.transpose() * &vectors, DMatrix::identity(count, count), tolerance);
        }
    }

    #[test]
    fn cholesky_inverts(size in 1..150_usize, columns in 1..150_usize) {
        let (x, b, one) = (random(size, 9, 1), random(size, columns, 2), DMatrix::identity(size, size));
        let a = &x * x.transpose() + &one;
        assert_close(&a * solve(a.clone(), b.clone())?, b, 1e-10);
        assert_close(&a * inverse(a.clone())?, one.clone(), 1e-10);
        let root = inverse_root(a.clone())?;
        assert_close(root.transpose() * a * root, one, 1e-10);
    }
}

/// Columns that need no reflection, entries that vanish, and eigenvalues that are equal or nearly so.
#[test]
fn awkward_matrices_are_decomposed_at_every_level() {
    let entries: [fn(usize, usize) -> f64; 9] = [
        |i, j| if i == j { (i % 3) as f64 } else { 0.0 },
        |i, j| f64::from(i.abs_diff(j) == 1),
        |i, j| f64::from(i / 7 == j / 7),
        |_, _| -1.0,
        |i, j| 0.1_f64.powi((i + j) as i32),
        |i, j| 0.5_f64.powi(200 - (i + j) as i32),
        |i, j| 1.0 / (1 + i + j) as f64,
        |i, j| f64::from(i == j) + 1e-7 * f64::from(noise(i * j) % 9),
        // Wilkinson's matrices of size 21, weakly glued.
        |i, j| match (i.abs_diff(j), i.max(j) % 21) {
            (0, at) => at.abs_diff(10) as f64,
            (1, 0) => 1e-6,
            (apart, _) => f64::from(apart == 1),
        },
    ];
    fn check<T: Real + Into<f64>>(a: DMatrix<T>, tolerance: f64) {
        let Eigen { values, vectors } = eigen(a.clone(), usize::MAX).unwrap();
        let (a, vectors) = (a.map(Into::into), vectors.map(Into::into));
        let scaled =
            DMatrix::from_fn(a.nrows(), a.nrows(), |i, j| vectors[(i, j)] * values[j].into());
        assert_close(scaled * vectors.transpose() / a.norm(), &a / a.norm(), tolerance);
        assert_close(vectors.tr_mul(&vectors), DMatrix::identity(a.nrows(), a.nrows()), tolerance);
    }
    for (entry, size) in
        entries.iter().flat_map(|entry| [2, 3, 16, 17, 64, 105].map(|n| (entry, n)))
    {
        let a = DMatrix::from_fn(size, size, entry);
        let a = &a / a.amax();
        for level in Level::available() {
            level.run(|| check(a.clone().cast::<f32>(), 1e-5));
            level.run(|| check(a.clone(), 2e-14));
        }
    }
}

#[test]
fn the_largest_counts_do_not_overflow() {
    let rows = [255_u16, 65535].map(|count| Feature::from_counts(&vec![count; 200_000]));
    let features =
        Features::new(vec![rows[0].clone().scaled(0.5).unwrap(), rows[1].clone()]).unwrap();
    let expected = (plain(&features) * plain(&features).transpose()).cast::<f32>();
    for level in Level::available() {
        assert_eq!(level.run(|| gram(&features)).unwrap(), expected);
        assert_eq!(level.run(|| gram(&features.select([0]))).unwrap()[0], expected[0]);
    }
}

#[test]
fn threads_change_nothing() {
    let features = random(300, 900, 1).features().unwrap().into_owned();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| eigen(gram(&features).unwrap(), 200).unwrap())
    };
    assert!(on(1) == on(3));
}

#[test]
fn bad_input_is_refused() {
    let (short, long) = (counts(2, 3, 9, 0), counts(2, 4, 9, 0));
    assert!(matches!(products(&short, &long), Err(Error::Length { .. })));
    assert!(matches!(gram(&Features::from_rows(1, &[1e30]).unwrap()), Err(Error::Unusable(_))));
    assert!(matches!(inverse(-DMatrix::identity(2, 2)), Err(Error::Unusable(_))));
    assert!(eigen(DMatrix::from_element(2, 2, f32::NAN), 1).is_err());
    let error = DMatrix::from_element(1, 1, f64::NAN).features().unwrap_err();
    assert_eq!(error.cause(), &Error::NonFinite("features"));
    let stop = Stop::default();
    stop.request();
    assert_eq!(stop.watch(|| gram(&long)), Err(Error::Interrupted));
}
