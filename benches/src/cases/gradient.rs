//! HOG, POEM, dense SIFT and LARK.

use anyhow::Result;
use lineament::core::{AsGrey, Descriptor, Operator};
use lineament::gradient::{Hog, Lark, Poem, Sift};

use crate::{Bench, Suite, data};

pub fn add(suite: &mut Suite) {
    for (suffix, rows, columns) in data::SIZES {
        suite.case(format!("hog{suffix}"), move |bench| {
            hog(bench.target(if suffix.is_empty() { 3.0 } else { 2.0 }), rows, columns, 3)
        });
    }
    suite.case("hog/2x2-cells", |bench| hog(bench, 114, 114, 2));
    suite.case("hog/threads", |bench| {
        let faces = data::faces(400, 114, 114)?;
        bench.two_threads(|| Hog::new(9, 8, 1)?.describe_all(&faces)).map(drop)
    });
    for (suffix, rows, columns) in data::SIZES.into_iter().chain([("/1000x999", 1000, 999)]) {
        suite.case(format!("poem{suffix}"), move |bench| {
            let (face, poem) = (data::face(rows, columns)?, Poem::default());
            let ours = bench.input("image", &face)?.ours(|| poem.encode(face.as_grey()))?;
            bench.python("OpenCV + NumPy", "gradient_peers.poem")?.mostly_equal(&ours, 0.99)
        });
        suite.case(format!("sift{suffix}"), move |bench| {
            let (face, sift) = (data::face(rows, columns)?, Sift::new(6, 8)?);
            let ours = bench.input("image", &face)?.ours(|| sift.describe(face.as_grey()))?;
            bench.python("OpenCV", "gradient_peers.sift")?.correlates(&ours, 0.8)
        });
        suite.case(format!("lark{suffix}"), move |bench| {
            let (face, lark) = (data::face(rows, columns)?, Lark::default());
            let ours = bench.input("image", &face)?.ours(|| lark.describe(face.as_grey()))?;
            bench.python("OpenCV + NumPy", "gradient_peers.lark")?.correlates(&ours, 0.999)
        });
    }
}

fn hog(bench: &mut Bench, rows: usize, columns: usize, block: usize) -> Result<()> {
    let (face, hog) = (data::face(rows, columns)?, Hog::new(9, 8, block)?);
    bench.input("image", &face)?.parameter("block", block);
    let ours = bench.ours(|| hog.describe(face.as_grey()))?;
    if rows <= 250 {
        bench.python("scikit-image", "gradient_peers.skimage_hog")?.close_to(&ours, 1e-5)?;
    }
    // OpenCV spreads each vote over neighbouring bins and cells.
    bench.python("OpenCV", "gradient_peers.opencv_hog")?.correlates(&ours, 0.6)
}
