//! The Gabor bank and the descriptors on it.

use anyhow::Result;
use lineament::core::{AsGrey, Descriptor, Operator};
use lineament::gabor::{Bank, Gabor, GaborC1, Hogom, Lgbp, LlgpParams, V1Like};

use crate::{Bench, Suite, data};

pub fn add(suite: &mut Suite) {
    suite.case("gabor", |bench| bank(bench.target(5.0), 114, 114));
    for (suffix, rows, columns) in
        data::SIZES[1..4].iter().copied().chain([("/1000x999", 1000, 999)])
    {
        suite.case(format!("gabor{suffix}"), move |bench| bank(bench, rows, columns));
    }
    suite.case("gabor/threads", |bench| {
        let (faces, gabor) = (data::faces(100, 114, 114)?, Gabor::default());
        bench.two_threads(|| gabor.describe_all(&faces)).map(drop)
    });
    for (suffix, rows, columns) in data::SIZES {
        let size = (rows, columns);
        suite.case(format!("gabor-feature{suffix}"), move |bench| {
            describe(bench, size, &Gabor::default(), "gabor_peers.feature", 0.999)
        });
        suite.case(format!("gabor-c1{suffix}"), move |bench| {
            describe(bench, size, &GaborC1::default(), "gabor_peers.c1", 0.999)
        });
        suite.case(format!("lgbp{suffix}"), move |bench| {
            encode(bench, size, &Lgbp::default(), "gabor_peers.lgbp")
        });
        suite.case(format!("hogom{suffix}"), move |bench| {
            encode(bench, size, &Hogom::default(), "gabor_peers.hogom")
        });
        suite.case(format!("llgp{suffix}"), move |bench| {
            let (face, bank) = (data::face(rows, columns)?, Bank::default());
            let llgp = LlgpParams::default().fit(&data::faces(32, 114, 114)?)?;
            bench.ours(|| llgp.encode(face.as_grey()))?;
            bench.floor("its 40 magnitude maps", || bank.magnitudes(face.as_grey()));
            Ok(())
        });
    }
    for (suffix, size) in [("", (150, 150)), ("/101x77", (101, 77)), ("/1000x999", (1000, 999))] {
        suite.case(format!("v1-like{suffix}"), move |bench| {
            describe(bench, size, &V1Like::default(), "gabor_peers.v1", 0.99)
        });
    }
}

fn bank(bench: &mut Bench, rows: usize, columns: usize) -> Result<()> {
    let (face, bank) = (data::face(rows, columns)?, Bank::default());
    let ours = bench.input("image", &face)?.ours(|| bank.magnitudes(face.as_grey()))?.into_vec();
    bench.python("OpenCV filter2D", "gabor_peers.filter2d")?.close_to(&ours, 0.02)?;
    bench.python("SciPy FFT", "gabor_peers.fourier")?.close_to(&ours, 0.02)
}

fn describe(
    bench: &mut Bench,
    (rows, columns): (usize, usize),
    ours: &dyn Descriptor,
    peer: &str,
    least: f64,
) -> Result<()> {
    let face = data::face(rows, columns)?;
    let feature = bench.input("image", &face)?.ours(|| ours.describe(face.as_grey()))?;
    bench.python("OpenCV + SciPy", peer)?.correlates(&feature, least)
}

/// Where two magnitudes are nearly equal, the cut-off of the peer's kernels decides a bit.
fn encode(
    bench: &mut Bench,
    (rows, columns): (usize, usize),
    ours: &dyn Operator,
    peer: &str,
) -> Result<()> {
    let face = data::face(rows, columns)?;
    let codes = bench.input("image", &face)?.ours(|| ours.encode(face.as_grey()))?;
    bench.python("OpenCV + SciPy", peer)?.mostly_equal(&codes, 0.8)
}
