//! Where to look for faces, and when not to.

use std::cmp::Reverse;

use lineament_core::{AsGrey, Result, Size, View, parallel};
use lineament_preprocess::equalize;

use crate::align::{Fit, fit};
use crate::cascade::{WINDOW, candidates};
use crate::face::Face;
use crate::pose::{FACE_SIZE, Pose};

/// A picture of fewer pixels is a crop.
const SMALL: usize = 1 << 15;
/// A picture of at most this many is most likely a portrait, and is first searched at half size.
const PORTRAIT: usize = 1 << 16;
/// The pixels searched at first, and at most.
const FIRST_LOOK: f32 = 0.3e6;
const CLOSEST_LOOK: f32 = 3e6;
/// A face fills a picture if the standard frame around it spans this share, both ways.
const FILLING: f32 = 0.8;

/// Like [`search`], but `None` for a picture that is a crop already: a small one, or one that a
/// face fills. Most crops are told without running the detector.
pub fn search_unless_crop(picture: View<u8>) -> Result<Option<Vec<Face>>> {
    let size = picture.size();
    let upright = (0.7..0.95).contains(&(size.columns as f32 / size.rows as f32));
    if size.area() < SMALL || (upright && filling_face(picture)?.is_some()) {
        return Ok(None);
    }
    let faces = search(picture)?;
    Ok((!faces.first().is_some_and(|face| fills(face.pose, size))).then_some(faces))
}

/// The pose of a face that fills a picture, tried as a whole head and as brows to chin.
pub(crate) fn filling_face(picture: View<u8>) -> Result<Option<Pose>> {
    let (rows, columns) = (picture.size().rows as f32, picture.size().columns as f32);
    let mut best: Option<Fit> = None;
    for (height, scale) in [(0.5, 1.0), (0.33, 1.5)] {
        let scale = scale * rows / FACE_SIZE.rows as f32;
        let found = fit(picture, Pose::new([columns / 2.0, height * rows], scale, 0.0))?;
        if found.is_clear() && best.is_none_or(|best| found.likeness > best.likeness) {
            best = Some(found);
        }
    }
    Ok(best.map(|best| best.pose).filter(|&pose| fills(pose, picture.size())))
}

fn fills(pose: Pose, picture: Size) -> bool {
    let spans = |frame: usize, side: usize| frame as f32 * pose.scale() >= FILLING * side as f32;
    spans(FACE_SIZE.rows, picture.rows) && spans(FACE_SIZE.columns, picture.columns)
}

/// The faces in a picture, the largest first, each fitted to the mean face.
///
/// A large picture is searched at a reduced size, and again in more detail until no face nearly as
/// large as the largest can have been missed. If nothing is found, it is also turned either way.
pub fn search(picture: View<u8>) -> Result<Vec<Face>> {
    let size = picture.size();
    size.at_least(Size::new(1, 1))?;
    let zoom_to = |pixels: f32| (pixels / size.area() as f32).sqrt();
    let (first, enough) = match size.area() {
        ..SMALL => (1.0, 1.2),
        SMALL..=PORTRAIT => (0.5, 1.2),
        _ => (zoom_to(FIRST_LOOK).min(1.0), 2.0),
    };
    let mut faces = look(picture, Look { zoom: first, ..Look::PLAIN })?;
    if faces.is_empty() {
        // The detector needs room around a face that reaches the edges.
        let zoom = 1.5 * WINDOW / size.rows.min(size.columns) as f32;
        faces = look(picture, Look { zoom: zoom.min(zoom_to(FIRST_LOOK)), ..Look::SECOND })?;
    }
    let (mut zoom, closest) = (first, zoom_to(CLOSEST_LOOK).min(1.5));
    while zoom < closest && !faces.first().is_some_and(|face| face.side() * zoom > enough * WINDOW)
    {
        let needed = faces.first().map_or(2.0 * zoom, |face| 1.2 * enough * WINDOW / face.side());
        zoom = needed.min(closest);
        merge(&mut faces, look(picture, Look { zoom, ..Look::PLAIN })?);
    }
    if faces.is_empty() {
        for tilt in [-0.6, 0.6] {
            merge(&mut faces, look(picture, Look { zoom: first, tilt, ..Look::SECOND })?);
        }
    }
    Ok(faces)
}

/// How a picture is shown to the detector.
struct Look {
    zoom: f32,
    tilt: f32,
    /// With a margin, and with its contrast raised.
    eased: bool,
}

impl Look {
    const PLAIN: Self = Self { zoom: 1.0, tilt: 0.0, eased: false };
    const SECOND: Self = Self { eased: true, ..Self::PLAIN };
}

fn look(picture: View<u8>, Look { zoom, tilt, eased }: Look) -> Result<Vec<Face>> {
    parallel::checkpoint()?;
    let (rows, columns) = (picture.size().rows as f32 * zoom, picture.size().columns as f32 * zoom);
    if rows.min(columns) < WINDOW / 2.0 || rows.max(columns) > 16_384.0 {
        return Ok(Vec::new());
    }
    let margin = if eased { WINDOW } else { 0.0 };
    let side = |length: f32| (length + margin).max(1.2 * WINDOW) as usize;
    let size = Size::new(side(rows), side(columns));
    let window = Pose::new(Pose::middle(picture.size(), 1.0).centre, 1.0 / zoom, tilt);
    let mut shown = window.cut(picture, size)?;
    if eased {
        shown = equalize(shown.as_grey())?;
    }
    let mut faces = Vec::new();
    for (guess, votes) in candidates(shown.view())? {
        let Fit { pose, likeness } = fit(picture, window.of_cut(size).after(guess))?;
        // Either witness can make up for the other's doubt.
        if likeness + 0.05 * votes.min(10.0) > 0.68 {
            merge(&mut faces, [Face { pose, picture: picture.size() }]);
        }
    }
    Ok(faces)
}

/// Adds the faces that are new, and puts the one that shows largest first.
fn merge(faces: &mut Vec<Face>, more: impl IntoIterator<Item = Face>) {
    for new in more {
        let [x, y] = new.pose.centre;
        let apart = |old: &Face| {
            (old.pose.centre[0] - x).hypot(old.pose.centre[1] - y)
                > old.side().max(new.side()) / 2.0
        };
        if faces.iter().all(apart) && new.bounds().size.area() > 0 {
            faces.push(new);
        }
    }
    faces.sort_by_key(|face| Reverse(face.bounds().size.area()));
}
