//! Arrays and paths as grey images.

use std::borrow::Cow;
use std::path::PathBuf;

use lineament::core::{AsGrey, Error, Grey, Plane, Size, View, parallel, vectorized};
use lineament::datasets::{grey_from_bytes, grey_from_floats, read_grey};
use lineament::linalg::ranges;
use lineament::preprocess::{CowImage, Image};
use numpy::{PyUntypedArray, prelude::*};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use serde::{Deserialize, Serialize};

use crate::array::{Numbers, Object, numeric, wrong_shape};
use crate::error::{Exception, Result};

/// How many pictures are held at once.
pub const BATCH: usize = 1024;

/// A typical file's pixels, for judging the work before it is read.
const PIXELS_OF_A_FILE: usize = 1 << 20;

/// What the numbers in an array mean.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reading {
    /// They are taken as they are, and must be one plane.
    Exact,
    /// They are grey levels, or a filter's output. Those within 0 to 1 are brought to 0 to 255.
    Levels,
    /// They are a picture's samples, and become bytes as a file's do.
    Picture,
}

/// An image that is not yet read.
pub enum Input {
    Array { numbers: Numbers, channels: usize, reading: Reading },
    File(PathBuf),
}

pub fn is_path(object: &Object<'_>) -> PyResult<bool> {
    Ok(!object.is_instance_of::<PyUntypedArray>()
        && (object.is_instance_of::<PyString>() || object.hasattr("__fspath__")?))
}

/// Pillow's images in some modes hold palette indices or other things than light.
fn in_light<'py>(image: &Object<'py>) -> PyResult<Object<'py>> {
    if !image.is_instance_of::<PyUntypedArray>() && image.hasattr("getbands")? {
        let mode: String = image.getattr("mode")?.extract()?;
        if ["P", "PA", "CMYK", "YCbCr", "HSV", "LAB"].contains(&&*mode) {
            return image.call_method1("convert", ("RGBA",));
        }
    }
    Ok(image.clone())
}

impl Input {
    pub fn new(image: &Object<'_>, reading: Reading) -> PyResult<Self> {
        if is_path(image)? {
            return image.extract().map(Self::File);
        }
        let array = numeric("an image", &in_light(image)?)?;
        let (array, channels, reading) = match (array.shape(), reading) {
            ([_, _], _) => (array, 1, reading),
            (_, Reading::Exact) => {
                let rule = "the image must have two dimensions (`to_grey` converts colour)";
                return Err(wrong_shape(rule, &array));
            }
            (&[rows, columns, channels @ 1..=4], _) => {
                let interleaved = array.call_method1("reshape", (rows, columns * channels))?;
                (interleaved.cast_into()?, channels, Reading::Picture)
            }
            _ => {
                let rule = "an image must be rows × columns, or rows × columns × 1 to 4 channels";
                return Err(wrong_shape(rule, &array));
            }
        };
        Ok(Self::Array { numbers: Numbers::new("an image", &array)?, channels, reading })
    }

    /// Reads an iterable of images, which must not be empty.
    pub fn all(images: &Object<'_>, reading: Reading) -> Result<Vec<Self>> {
        let rule = "expected several images: put one in a list, and give flat rows their shape";
        if is_path(images)? {
            return Err(PyTypeError::new_err("expected several images, and found one path").into());
        }
        if let Some(array) = images.cast::<PyUntypedArray>().ok().filter(|array| array.ndim() == 2)
        {
            return Err(wrong_shape(rule, array).into());
        }
        let read = images.try_iter()?.map(|image| {
            images.py().check_signals()?;
            Self::new(&image?, reading)
        });
        let inputs = read.collect::<PyResult<Vec<_>>>()?;
        if inputs.is_empty() { Err(Error::Empty("list of images").into()) } else { Ok(inputs) }
    }

    /// For [`run`](crate::work::run). Threads gain less within an image than between images.
    pub fn cost(inputs: &[Self]) -> usize {
        let pixels = inputs.iter().map(|input| match input {
            Self::Array { numbers, .. } => numbers.size().area(),
            Self::File(_) => PIXELS_OF_A_FILE,
        });
        pixels.fold(0, usize::saturating_add) / if inputs.len() == 1 { 8 } else { 1 }
    }

    pub fn load(&self) -> lineament::Result<CowImage<'_>> {
        let (numbers, channels, reading) = match self {
            Self::File(path) => return Ok(CowImage::Owned(Image::Bytes(read_grey(path)?))),
            Self::Array { numbers, channels, reading } => (numbers, *channels, *reading),
        };
        let samples = match numbers {
            Numbers::Bytes(lent) => CowImage::Borrowed(Grey::Bytes(lent.view())),
            Numbers::Singles(lent) => CowImage::Borrowed(Grey::Floats(lent.view())),
            Numbers::Doubles(lent) => floats(vectorized!(lent.view().map(|value| value as f32))),
        };
        let size = Size::new(numbers.size().rows, numbers.size().columns / channels);
        size.at_least(Size::new(1, 1))?;
        let bytes = match (samples.as_grey(), reading) {
            (Grey::Bytes(view), _) if channels > 1 => {
                grey_from_bytes(size, channels, view.to_plane().into_vec())?
            }
            (Grey::Floats(view), Reading::Picture) => {
                grey_from_floats(size, channels, view.to_plane().as_slice())?
            }
            (Grey::Floats(view), Reading::Levels) if runs_to_one(view) => {
                return Ok(floats(vectorized!(view.map(|value| 255.0 * value))));
            }
            _ => return Ok(samples),
        };
        Ok(CowImage::Owned(Image::Bytes(bytes)))
    }

    /// Does `work` on the image, which is item `index` of a batch. An error says which it is.
    pub fn at<'a, T>(
        &'a self,
        index: usize,
        work: impl FnOnce(CowImage<'a>) -> lineament::Result<T>,
    ) -> Result<T> {
        self.load().and_then(work).map_err(|error| self.blame(index, error))
    }

    pub fn blame(&self, index: usize, error: lineament::Error) -> Exception {
        match (self, error) {
            (_, named @ lineament::Error::File(_)) => named.into(),
            (Self::File(path), error) => Exception::about(path.display(), &error),
            (_, error) => Exception::about(format!("item {index}"), &error),
        }
    }

    /// The path of a file; an array has none.
    pub fn source(&self) -> Cow<'_, str> {
        if let Self::File(path) = self { path.to_string_lossy() } else { "".into() }
    }

    pub fn load_all(inputs: &[Self]) -> Result<Vec<CowImage<'_>>> {
        parallel::try_map(inputs.iter().enumerate(), |(index, input)| input.at(index, Ok))
    }

    /// Hands `work` each batch of images with the first one's index, so that few are held at once.
    pub fn in_batches(
        inputs: &[Self],
        mut work: impl FnMut(usize, &[CowImage<'_>]) -> lineament::core::Result<()>,
    ) -> Result<()> {
        for batch in ranges(inputs.len(), BATCH) {
            let images = parallel::try_map(batch.clone(), |index| inputs[index].at(index, Ok))?;
            work(batch.start, &images).map_err(|error| error.shifted(batch.start))?;
        }
        Ok(())
    }
}

fn floats<'a>(plane: Plane<f32>) -> CowImage<'a> {
    CowImage::Owned(Image::Floats(plane))
}

/// Whether an image runs from 0 to 1, allowing for the overshoot of resampling.
fn runs_to_one(image: View<'_, f32>) -> bool {
    let within = |all: bool, value: &f32| all & (-0.25..=1.25).contains(value);
    image.rows().all(|row| vectorized!(row.iter().fold(true, within)))
}
