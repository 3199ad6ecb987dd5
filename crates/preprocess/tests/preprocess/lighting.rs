use lineament_core::{AsGrey, Border, Error, Plane, Size};
use lineament_preprocess::{Kernel, TanTriggs, equalize, separable_filter};
use proptest::prelude::*;

use crate::{assert_close, at_every_level, noise, seeded};

fn plain_filter(image: &Plane<f64>, down: &Kernel, across: &Kernel, border: Border) -> Plane<f64> {
    let Size { rows, columns } = image.size();
    let taps = |kernel: &Kernel, at: usize, length| -> Vec<(f64, usize)> {
        let first = at as isize - kernel.weights().len() as isize / 2;
        let tap = |(&weight, at)| Some((f64::from(weight), border.source(at, length)?));
        kernel.weights().iter().zip(first..).filter_map(tap).collect()
    };
    Plane::from_fn(rows, columns, |row, column| {
        let across = taps(across, column, columns);
        let line = |y| across.iter().map(|&(weight, x)| weight * image[(y, x)]).sum::<f64>();
        taps(down, row, rows).iter().map(|&(weight, y)| weight * line(y)).sum()
    })
}

fn plain_tan_triggs(image: &Plane<u8>, [gamma, sigma, alpha, tau]: [f64; 4]) -> Plane<f64> {
    let correct = |level: f64| if gamma == 0.0 { level.ln_1p() } else { level.powf(gamma) };
    let corrected = image.view().map(|level| correct(level.into()));
    let [inner, outer] = [sigma, 2.0].map(|sigma| {
        let kernel = Kernel::gaussian(sigma as f32).unwrap();
        plain_filter(&corrected, &kernel, &kernel, Border::Replicate)
    });
    let Size { rows, columns } = image.size();
    let mut bands = Plane::from_fn(rows, columns, |y, x| inner[(y, x)] - outer[(y, x)]);
    for ceiling in [f64::INFINITY, tau] {
        let sum: f64 = bands.as_slice().iter().map(|x| x.abs().min(ceiling).powf(alpha)).sum();
        bands = bands.view().map(|x| x / (sum / (rows * columns) as f64).powf(1.0 / alpha));
    }
    bands.view().map(|x| tau * (x / tau).tanh())
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn filtering_equals_the_definition(
        (rows, columns, down, across) in (1..40_usize, 1..140_usize, 0..12_usize, 0..9_usize),
        border in prop::sample::select(&[Border::Replicate, Border::Mirror, Border::Wrap, Border::Zero]),
    ) {
        let image = noise(rows, columns, 1);
        let [down, across] = [down, across].map(|radius| {
            Kernel::new((0..=2 * radius).map(|tap| tap as f32 - 2.5).collect()).unwrap()
        });
        let expected = plain_filter(&image.view().map(f64::from), &down, &across, border);
        for image in [image.as_grey(), image.as_grey().to_floats().as_grey()] {
            let found = at_every_level(|| separable_filter(image, &down, &across, border))?;
            assert_close(&found, &expected, 0.0);
        }
    }

    #[test]
    fn tan_triggs_equals_the_definition(
        (rows, columns) in (3..30_usize, 3..140_usize),
        gamma in prop_oneof![Just(0.0), 0.1..1.0_f32],
        (sigma, alpha, tau) in (0.0..1.5_f32, 0.1..1.0_f32, 1.0..20.0_f32),
    ) {
        let image = noise(rows, columns, 2);
        let method = TanTriggs::default().gamma(gamma)?.sigmas(sigma, 2.0)?.alpha(alpha)?.tau(tau)?;
        let found = at_every_level(|| method.apply(image.as_grey()))?;
        let expected = plain_tan_triggs(&image, [gamma, sigma, alpha, tau].map(f64::from));
        assert_close(&found, &expected, 0.02);
        prop_assert_eq!(method.apply(image.as_grey().to_floats().as_grey())?, found);
    }

    #[test]
    fn equalising_follows_the_ranks(rows in 2..20_usize, columns in 2..90_usize) {
        let image = noise(rows, columns, 3);
        let pixels = image.as_slice();
        let rank = |level| pixels.iter().filter(|&&other| other <= level).count() as f64;
        let (low, high) = (rank(*pixels.iter().min().unwrap()), rank(255));
        let expected = image.view().map(|level| 255.0 * (rank(level) - low) / (high - low));
        for image in [image.as_grey(), image.view().map(|x| f32::from(x).sqrt() - 9.0).as_grey()] {
            assert_close(&at_every_level(|| equalize(image))?, &expected, 0.501);
        }
    }
}

#[test]
fn flat_images_give_zeros() -> Result<(), Error> {
    for level in 0..=255_u8 {
        let flat = Plane::filled(3, 5, level);
        assert_eq!(equalize(flat.as_grey())?, flat);
        for (inner, outer) in [(1.0, 2.0), (0.0, 0.7), (0.5, 1.0), (1.4, 3.3), (2.0, 40.0)] {
            let method = TanTriggs::default().sigmas(inner, outer)?;
            assert_eq!(method.apply(flat.as_grey())?, Plane::filled(3, 5, 0.0));
        }
    }
    Ok(())
}

#[test]
fn one_lit_pixel_of_any_brightness_gives_bounded_values() -> Result<(), Error> {
    let mut image = Plane::filled(300, 300, 0.0_f32);
    for level in [1e-40, 1e-20, 1.0, 1e30] {
        image[(9, 9)] = level;
        for method in [TanTriggs::default(), TanTriggs::default().gamma(1.0)?.alpha(0.01)?] {
            assert!(method.apply(image.as_grey())?.as_slice().iter().all(|x| x.abs() <= 10.0));
        }
    }
    for level in [-1.0, f32::MAX, f32::NAN] {
        image[(9, 9)] = level;
        assert!(TanTriggs::default().apply(image.as_grey()).is_err());
    }
    Ok(())
}

#[test]
fn a_large_image_follows_the_definition() -> Result<(), Error> {
    let image = noise(251, 301, 4);
    let expected = plain_tan_triggs(&image, [0.2, 1.0, 0.1, 10.0]);
    assert_close(&TanTriggs::default().apply(image.as_grey())?, &expected, 0.01);
    Ok(())
}

/// Past a million pixels, levels are counted in pairs.
#[test]
fn copies_side_by_side_are_equalised_like_one() {
    let tile = |row: usize, column: usize| ((row * row + 3 * column) % 199) as u8;
    let one = equalize(Plane::from_fn(33, 35, tile).as_grey()).unwrap();
    let many = Plane::from_fn(33 * 31, 35 * 31, |row, column| tile(row % 33, column % 35));
    let expected = Plane::from_fn(33 * 31, 35 * 31, |row, column| one[(row % 33, column % 35)]);
    assert!(equalize(many.as_grey()).unwrap() == expected);
}

#[test]
fn a_filter_refuses_what_is_or_becomes_infinite() {
    let double = Kernel::new(vec![0.0, 2.0, 0.0]).unwrap();
    for (value, at) in [(f32::NAN, (0, 0)), (f32::INFINITY, (18, 36)), (f32::MAX, (9, 16))] {
        let mut image = Plane::filled(19, 37, 1.0);
        image[at] = value;
        assert!(separable_filter(image.as_grey(), &double, &double, Border::Replicate).is_err());
    }
}
