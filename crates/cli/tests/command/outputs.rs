use image::imageops;
use lineament::core::{AsGrey, Descriptor};
use lineament::{Recipe, Supervision};

use crate::{Desk, orl};

#[test]
fn both_formats_hold_the_library_s_vectors_with_their_names() {
    let desk = Desk::new(1, 2);
    desk.save("=1+1,a.png", &orl(2, 1));
    desk.write("empty.png", "");
    let faces = [orl(1, 1), orl(1, 2), orl(2, 1)];
    let describer = Recipe::named("default").unwrap().describer(&faces, Supervision::None).unwrap();
    let expected = faces.map(|face| describer.describe(face.as_grey()).unwrap().to_vec());

    desk.run("describe people empty.png =1+1,a.png -o out.npy", 1);
    let matrix = npyz::NpyFile::new(std::fs::File::open(desk.path("out.npy")).unwrap()).unwrap();
    assert_eq!(matrix.shape(), [3, expected[0].len() as u64]);
    assert!(matrix.into_vec::<f32>().unwrap() == expected.concat());
    let names = desk.read("out.names.csv").replace('\\', "/");
    assert_eq!(names, "image\npeople/s1/1.png\npeople/s1/2.png\n\"./=1+1,a.png\"\n");

    desk.run("describe people -o out.csv", 0);
    let table = desk.read("out.csv");
    let row =
        table.lines().nth(2).unwrap().split(',').skip(1).map(|cell| cell.parse::<f32>().unwrap());
    assert!(row.eq(expected[1].iter().copied()));
    desk.run("describe empty.png -o out.csv", 1);
    assert!(desk.read("out.csv") == table);
}

#[test]
fn a_recipe_that_learns_gives_the_same_row_after_the_same_training() {
    let desk = Desk::new(3, 2);
    desk.run("describe people -r en-sps-ltp -o all.csv", 0);
    desk.run("describe people/s3 -r en-sps-ltp --train people -o last.csv", 0);
    assert!(desk.read("all.csv").lines().last() == desk.read("last.csv").lines().last());
}

#[cfg(unix)]
#[test]
fn evaluation_finds_a_copy_and_a_wrong_name_and_keeps_names_as_text() {
    let desk = Desk::new(8, 6);
    desk.save("people/s1/copy.jpg", &imageops::resize(&orl(1, 2), 138, 168, imageops::Triangle));
    desk.save("people/s3/wrong.png", &orl(6, 7));
    std::fs::rename(desk.path("people/s6"), desk.path("people/<img src=\"x\">")).unwrap();
    let result = desk.run("evaluate people -r default -r lbph --report r.html --json", 0).json();
    assert_eq!([&result["images"], &result["people"], &result["tested"]], [50, 8, 49]);
    assert!((0.9..1.0).contains(&result["accuracy"].as_f64().unwrap()), "{result}");
    assert_eq!(result["recipes"][1]["recipe"], "lbph");
    let [duplicate] = &result["duplicates"].as_array().unwrap()[..] else { panic!("{result}") };
    assert_eq!(
        [&duplicate["original"]["image"], &duplicate["copy"]["image"]],
        ["people/s1/2.png", "people/s1/copy.jpg"]
    );
    let [suspect] = &result["mislabelled"].as_array().unwrap()[..] else { panic!("{result}") };
    assert_eq!(
        [&suspect["image"], &suspect["looks_like"]],
        ["people/s3/wrong.png", "<img src=\"x\">"]
    );
    let page = desk.read("r.html");
    assert!(
        page.contains("&lt;img src=")
            && !page.contains("<img src=\"x")
            && page.contains("wrong.png")
    );

    assert!(Desk::new(3, 1).run("evaluate people", 1).stderr.contains("two different pictures"));
}

#[test]
fn a_face_agrees_with_itself_more_than_with_another() {
    let desk = Desk::new(2, 1);
    let yellow = |other: &str| {
        desk.run(
            &format!("explain people/s1/1.png people/{other}/1.png -r en-sps-ltp -o out.png"),
            0,
        );
        let sheet = image::open(desk.path("out.png")).unwrap().into_rgb8();
        let last = imageops::crop_imm(&sheet, sheet.width() - 150, 60, 100, 100).to_image();
        last.pixels().map(|pixel| i32::from(pixel[0]) - i32::from(pixel[2])).sum::<i32>() / 10_000
    };
    assert!(yellow("s1") > 100 && yellow("s2") < 0);
    desk.run("explain people/s1/1.png -r sph-pca-nn -o out.png", 0);
}

#[test]
fn a_copy_under_the_same_name_stays_out_of_the_folds_beside_one_under_another() {
    let desk = Desk::new(4, 4);
    for copy in ["people/s2/x.png", "people/s2/y.png"] {
        desk.save(copy, &orl(1, 1));
    }
    let result = desk.run("evaluate people -r lbph --json", 0).json();
    assert_eq!([&result["images"], &result["tested"]], [18, 17]);
}

#[test]
fn a_recipe_learns_from_large_crops_at_their_own_size() {
    let desk = Desk::new(0, 0);
    desk.save("large/a.png", &imageops::resize(&orl(1, 1), 400, 400, imageops::Triangle));
    let recipe = "crop = [300, 300]\n[[feature]]\nmethod.lbp = {}\npooling.sets.entropy = [2, 4]";
    desk.write("learning.toml", recipe);
    let run = desk.run("describe large -r learning.toml --faces cropped -o out.npy", 0);
    assert!(run.stdout.contains("Wrote 1 row"), "{}", run.stdout);
}
