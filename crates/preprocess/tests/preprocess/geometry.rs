use lineament_core::{AsGrey, Error, Plane, Size};
use lineament_preprocess::{
    Point, Similarity, Step, align_eyes, crop_centre, mirror, resize, warp,
};
use proptest::prelude::*;

use crate::{assert_close, at_every_level, noise, seeded};

/// Resizes the rows with a triangle filter, and transposes.
fn plain_pass(image: &Plane<f64>, new: usize) -> Plane<f64> {
    let Size { rows, columns } = image.size();
    let step = columns as f64 / new as f64;
    Plane::from_fn(new, rows, |to, row| {
        let distance = |from: usize| (from as f64 + 0.5 - (to as f64 + 0.5) * step).abs();
        let weight = |from| (1.0 - distance(from) / step.max(1.0)).max(0.0);
        let sum: f64 = (0..columns).map(|from| weight(from) * image[(row, from)]).sum();
        sum / (0..columns).map(weight).sum::<f64>()
    })
}

fn bilinear(image: &Plane<u8>, at: Point) -> f64 {
    let Size { rows, columns } = image.size();
    let (y, x) = (at.row.clamp(0.0, rows as f64 - 1.0), at.column.clamp(0.0, columns as f64 - 1.0));
    let pixel = |y: f64, x: f64| f64::from(image[(y as usize, x as usize)]);
    let along = |y| pixel(y, x) * (1.0 - x.fract()) + pixel(y, x.ceil()) * x.fract();
    along(y) * (1.0 - y.fract()) + along(y.ceil()) * y.fract()
}

fn side() -> impl Strategy<Value = usize> {
    prop_oneof![1..4_usize, 1..40_usize, 1..150_usize]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn resizing_equals_the_definition(old in (side(), side()), new in (side(), side())) {
        let image = noise(old.0, old.1, 1);
        let floats = image.as_grey().to_floats();
        let expected = plain_pass(&plain_pass(&image.view().map(f64::from), new.1), new.0);
        for (image, tolerance) in [(image.as_grey(), 0.501), (floats.as_grey(), 1e-3)] {
            assert_close(&at_every_level(|| resize(image, new.into()))?, &expected, tolerance);
        }
    }

    #[test]
    fn mirroring_reverses_each_row(rows in side(), columns in side()) {
        let image = noise(rows, columns, 2);
        let expected = Plane::from_fn(rows, columns, |y, x| image[(y, columns - 1 - x)].into());
        for image in [image.as_grey(), image.as_grey().to_floats().as_grey()] {
            assert_close(&at_every_level(|| mirror(image)), &expected, 0.0);
        }
    }

    #[test]
    fn warping_equals_the_definition(
        old in (side(), side()),
        new in (side(), side()),
        (row, column, scale, tilt) in (-30.0..130.0, -30.0..130.0, 0.1..1.41, -4.0..4.0),
    ) {
        let image = noise(old.0, old.1, 3);
        let floats = image.as_grey().to_floats();
        let map = Similarity::new(Point::new(row, column), Point::new(9.0, 5.0), scale, tilt)?;
        let source = |y, x| map.source(Point::new(y as f64, x as f64));
        let expected = Plane::from_fn(new.0, new.1, |y, x| bilinear(&image, source(y, x)));
        for (image, tolerance) in [(image.as_grey(), 0.51), (floats.as_grey(), 0.01)] {
            assert_close(&at_every_level(|| warp(image, &map, new.into()))?, &expected, tolerance);
        }
    }

    #[test]
    fn shrinking_keeps_places_and_removes_fine_stripes(scale in 4.0..9.0, tilt in -4.0..4.0) {
        let map = Similarity::new(Point::new(150.0, 160.0), Point::new(8.0, 9.0), scale, tilt)?;
        let source = |y, x| map.source(Point::new(y as f64, x as f64));
        let ramp = Plane::from_fn(300, 320, |y, x| (y + x) as f32);
        let places = Plane::from_fn(17, 19, |y, x| source(y, x).row + source(y, x).column);
        assert_close(&warp(ramp.as_grey(), &map, places.size())?, &places, 0.2);
        let stripes = Plane::from_fn(300, 320, |_, x| [0_u8, 200][x % 2]);
        let grey = Plane::filled(17, 19, 100.0);
        assert_close(&warp(stripes.as_grey(), &map, grey.size())?, &grey, 10.0);
    }
}

#[test]
fn eyes_land_on_their_targets() -> Result<(), Error> {
    let eyes = [Point::new(80.0, 70.0), Point::new(95.0, 120.0)];
    let targets = [Point::new(30.0, 28.0), Point::new(31.0, 85.0)];
    let map = Similarity::between(eyes, targets)?;
    for (eye, found) in eyes.iter().zip(targets.map(|target| map.source(target))) {
        assert!((eye.row - found.row).hypot(eye.column - found.column) < 1e-9);
    }
    let image = noise(9, 9, 4);
    for wrong in [eyes[0], Point::new(f64::NAN, 1.0)] {
        assert!(align_eyes(image.as_grey(), [eyes[0], wrong], targets, image.size()).is_err());
    }
    Ok(())
}

#[test]
fn steps_run_in_order_and_refuse_impossible_sizes() -> Result<(), Error> {
    let image = Plane::from_fn(4, 5, |row, column| (10 * row + column) as u8);
    let result = Step::apply_all(&[Step::Crop(Size::new(1, 2)), Step::Mirror], image.as_grey())?;
    assert_eq!(result.into_bytes().as_slice(), [12, 11]);
    assert!(matches!(crop_centre(image.as_grey(), Size::new(5, 5)), Err(Error::TooSmall { .. })));
    for size in [Size::new(0, 3), Size::new(60_000, 60_000)] {
        assert!(matches!(resize(image.as_grey(), size), Err(Error::Parameter { .. })));
    }
    Ok(())
}

#[cfg(feature = "serde")]
#[test]
fn steps_are_checked_when_read() -> Result<(), Box<dyn std::error::Error>> {
    type Recipe = std::collections::BTreeMap<String, Vec<Step>>;
    let text = "a = [{ crop = [9, 8] }, 'equalize', { tan-triggs = { sigmas = [0.5, 1] } }]";
    let recipe: Recipe = toml::from_str(text)?;
    let method = lineament_preprocess::TanTriggs::default().sigmas(0.5, 1.0)?;
    assert_eq!(recipe["a"], [Step::Crop(Size::new(9, 8)), Step::Equalize, Step::TanTriggs(method)]);
    assert_eq!(recipe, toml::from_str(&toml::to_string(&recipe)?)?);
    assert_eq!(recipe, postcard::from_bytes(&postcard::to_stdvec(&recipe)?)?);
    for wrong in ["{ resize = [0, 1] }", "{ blur = nan }", "{ tan-triggs = { alpha = 0 } }"] {
        assert!(toml::from_str::<Recipe>(&format!("a = [{wrong}]")).is_err(), "{wrong}");
    }
    Ok(())
}

/// Large images take the loops that fetch ahead.
#[test]
fn a_large_image_is_mirrored_and_warped_like_a_small_one() {
    let image = Plane::from_fn(701, 803, |row, column| (row * 7 + column * column) as u8);
    let mirrored = Plane::from_fn(701, 803, |row, column| image[(row, 802 - column)]);
    let turned = Plane::from_fn(701, 803, |row, column| image[(700 - row, 802 - column)]);
    let middle = Point::new(350.0, 401.0);
    let half_turn = Similarity::new(middle, middle, 1.0, std::f64::consts::PI).unwrap();
    for image in [image.as_grey(), image.as_grey().to_floats().as_grey()] {
        assert!(mirror(image).into_bytes() == mirrored);
        assert!(warp(image, &half_turn, image.size()).unwrap().into_bytes() == turned);
    }
}
