use lineament_core::{Border, Error, Grey, Plane, Result, Size, vectorized};

use crate::strips::{self, Filter};

pub(crate) const LONGEST_RADIUS: usize = 1024;

/// The weights of a filter along one axis, centred on the pixel.
#[derive(Debug, Clone, PartialEq)]
pub struct Kernel(Vec<f32>);

impl Kernel {
    /// Takes an odd number of weights, from the left or top neighbour on.
    pub fn new(weights: Vec<f32>) -> Result<Self> {
        let holds = weights.len() % 2 == 1 && weights.len() / 2 <= LONGEST_RADIUS;
        Error::require(holds, "kernel", "of an odd length up to 2049", weights.len())?;
        Error::finite("kernel", &weights)?;
        Ok(Self(weights))
    }

    /// A Gaussian, cut off past ⌈3σ⌉ and scaled to sum to one. A σ of zero changes nothing.
    pub fn gaussian(sigma: f32) -> Result<Self> {
        check_sigma("sigma", sigma)?;
        Ok(Self::sampled_gaussian(sigma, None))
    }

    pub(crate) fn sampled_gaussian(sigma: f32, radius: Option<usize>) -> Self {
        let radius = radius.unwrap_or((3.0 * sigma).ceil() as usize);
        let sigma = f64::from(sigma).max(1e-9);
        let bell = |at: usize| (-0.5 * (at.abs_diff(radius) as f64 / sigma).powi(2)).exp();
        let bell: Vec<f64> = (0..=2 * radius).map(bell).collect();
        let sum: f64 = bell.iter().sum();
        Self(bell.iter().map(|weight| (weight / sum) as f32).collect())
    }

    pub(crate) fn radius(&self) -> usize {
        self.0.len() / 2
    }

    /// The weights.
    pub fn weights(&self) -> &[f32] {
        &self.0
    }
}

pub(crate) fn check_sigma(name: &'static str, sigma: f32) -> Result<()> {
    Error::require((0.0..=256.0).contains(&sigma), name, "from 0 to 256", sigma)
}

/// Blurs with a [Gaussian](Kernel::gaussian) of `sigma` pixels, replicating the border.
pub fn gaussian_blur(image: Grey<'_>, sigma: f32) -> Result<Plane<f32>> {
    let kernel = Kernel::gaussian(sigma)?;
    separable_filter(image, &kernel, &kernel, Border::Replicate)
}

/// Correlates an image with one kernel down its columns and another along its rows.
///
/// ```
/// use lineament_core::{AsGrey, Border, Plane};
/// use lineament_preprocess::{Kernel, separable_filter};
///
/// let ramp = Plane::from_fn(3, 4, |_, column| column as u8);
/// let (smooth, slope) = (Kernel::new(vec![1.0, 2.0, 1.0])?, Kernel::new(vec![-1.0, 0.0, 1.0])?);
/// let sobel = separable_filter(ramp.as_grey(), &smooth, &slope, Border::Replicate)?;
/// assert_eq!(sobel.row(1), [4.0, 8.0, 8.0, 4.0]);
/// # Ok::<(), lineament_core::Error>(())
/// ```
pub fn separable_filter(
    image: Grey<'_>,
    vertical: &Kernel,
    horizontal: &Kernel,
    border: Border,
) -> Result<Plane<f32>> {
    let size = image.size();
    size.at_least(Size::new(1, 1))?;
    let mut read = |row, line: &mut [f32]| vectorized!(image.copy_row(row, line));
    let filtered =
        strips::filter(image, Filter::Plain { vertical, horizontal }, border, &mut read)?;
    Plane::new(size.rows, size.columns, filtered)
}
