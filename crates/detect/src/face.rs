//! A face in a picture, and how it is cut out.

use lineament_core::{Error, Plane, Rect, Result, Size, View};

use crate::cascade::{BOX_DROP, BOX_SIDE};
use crate::framing::Framing;
use crate::pose::Pose;

/// The mean face's eyes in the standard frame: how far apart, and how far above the middle.
const EYE_DISTANCE: f32 = 34.0;
const EYE_RISE: f32 = 3.8;

/// Where a face is, how large, and how tilted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Face {
    pub(crate) pose: Pose,
    pub(crate) picture: Size,
}

impl Face {
    /// The face whose eyes are at `[x, y]`, in pixels; the one at the picture's left comes first.
    pub fn from_eyes(picture: Size, eyes: [[f32; 2]; 2]) -> Result<Self> {
        let inside = |&[x, y]: &[f32; 2]| {
            (0.0..=picture.columns as f32).contains(&x) && (0.0..=picture.rows as f32).contains(&y)
        };
        let rule = format!("inside the picture of {picture}");
        Error::require(eyes.iter().all(inside), "eyes", &rule, eyes)?;
        let [[x1, y1], [x2, y2]] = eyes;
        Error::require((x2 - x1).hypot(y2 - y1) >= 4.0, "eyes", "at least 4 pixels apart", eyes)?;
        let centre = [(x1 + x2 + 1.0) / 2.0, (y1 + y2 + 1.0) / 2.0];
        let between = Pose { centre, axis: [(x2 - x1) / EYE_DISTANCE, (y2 - y1) / EYE_DISTANCE] };
        Ok(Self { pose: between.after(Pose::new([0.0, EYE_RISE], 1.0, 0.0)), picture })
    }

    /// Where the mean face's eyes fall, as [`from_eyes`](Self::from_eyes) takes them.
    pub fn eyes(&self) -> [[f32; 2]; 2] {
        [-0.5, 0.5].map(|side| self.pose.apply([side * EYE_DISTANCE, -EYE_RISE]).map(|at| at - 0.5))
    }

    /// An upright square from the forehead to the chin, less what lies outside the picture.
    pub fn bounds(&self) -> Rect {
        let [x, y] = self.pose.apply([0.0, BOX_DROP]);
        let span = |middle: f32, length: usize| {
            [-0.5, 0.5].map(|side| ((middle + side * self.side()).round() as usize).min(length))
        };
        let ([top, bottom], [left, right]) =
            (span(y, self.picture.rows), span(x, self.picture.columns));
        Rect { top, left, size: Size::new(bottom - top, right - left) }
    }

    /// The side of that square, were it all inside.
    pub fn side(&self) -> f32 {
        BOX_SIDE * self.pose.scale()
    }

    /// The tilt in degrees, clockwise.
    pub fn tilt(&self) -> f32 {
        self.pose.tilt().to_degrees()
    }

    /// Cuts the face out of its picture: upright, and as high as [`FACE_SIZE`](crate::FACE_SIZE).
    pub fn cut(&self, picture: View<u8>, framing: &Framing) -> Result<Plane<u8>> {
        picture.size().matches(self.picture)?;
        let (window, size) = framing.window()?;
        self.pose.after(window).cut(picture, size)
    }
}
