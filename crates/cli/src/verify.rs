//! `lineament verify`.

use std::path::PathBuf;

use anyhow::Result;
use lineament::core::parallel;
use lineament::gallery::{self, Far, Recognizer, Verdict};
use lineament::{Gallery, datasets};
use serde::Serialize;

use crate::console::{Console, printable};
use crate::input::{BATCH, FaceOptions, PickOption, Reader};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lineament verify a.jpg b.jpg
  lineament verify a.jpg b.jpg --gallery family.db --json
  lineament verify --pairs pairs.csv

The exit status is 0 whether or not they are the same person.")]
pub struct Arguments {
    /// The two pictures
    #[arg(num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set)]
    #[arg(required_unless_present = "pairs")]
    pictures: Vec<PathBuf>,
    /// A list with two pictures in each row, in place of A and B
    #[arg(long, value_name = "FILE.csv", conflicts_with = "pictures")]
    pairs: Option<PathBuf>,
    /// A gallery of pictures like these, whose people, if twenty or more, set the threshold
    #[arg(short, long, value_name = "FILE")]
    gallery: Option<PathBuf>,
    /// The false-accept rate: the share of pairs of different people that may be called the same
    #[arg(long, default_value_t, value_name = "RATE")]
    far: Far,
    /// Prints one line of JSON for each pair
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    faces: FaceOptions,
    #[command(flatten)]
    pick: PickOption,
}

#[derive(Serialize)]
struct Line<'a> {
    images: [String; 2],
    #[serde(flatten)]
    verdict: Option<&'a Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<()> {
        let pairs = match &self.pairs {
            Some(list) => datasets::read_pairs(list)?,
            None => self.pictures.as_chunks().0.to_vec(),
        };
        let gallery = self.gallery.as_ref().map(Gallery::open).transpose()?;
        let recognizer = gallery.as_ref().map(Gallery::recognizer).transpose()?;
        let reader = Reader::new(&self.faces)?;

        let bar = console.progress("Verifying", Some(pairs.len()));
        for batch in pairs.chunks(BATCH) {
            let verdicts = parallel::map(batch, |pair| {
                bar.inc(1);
                self.verify(pair, &reader, recognizer.as_ref())
            });
            for (pair, verdict) in batch.iter().zip(verdicts) {
                if let Err(problem) = &verdict {
                    console.problem(problem);
                }
                self.print(pair, &verdict, console)?;
            }
        }
        reader.account(0, console);
        Ok(())
    }

    fn verify(
        &self,
        pair: &[PathBuf; 2],
        reader: &Reader,
        recognizer: Option<&Recognizer>,
    ) -> Result<Verdict> {
        let [a, b] = reader.pair(pair, self.pick.pick)?;
        Ok(match recognizer {
            Some(recognizer) => recognizer.verify(&a, &b, self.far)?,
            None => gallery::verify(&a, &b, self.far)?,
        })
    }

    fn print(
        &self,
        pair: &[PathBuf; 2],
        verdict: &Result<Verdict>,
        console: &Console,
    ) -> Result<()> {
        let images = pair.each_ref().map(|path| path.display().to_string());
        if self.json {
            let error = verdict.as_ref().err().map(ToString::to_string);
            return console.json(&Line { images, verdict: verdict.as_ref().ok(), error });
        }
        let Ok(Verdict { same, similarity, .. }) = verdict else { return Ok(()) };
        let ([a, b], word) = (images.map(printable), if *same { "same" } else { "different" });
        console.print(format_args!("{a}\t{b}\t{word}\tsimilarity: {similarity:.2}"))
    }
}
