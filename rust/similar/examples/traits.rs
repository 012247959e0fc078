//! Prints the traits of each value's candidates, for `benches/fit.py`: the two places in their lists, then the traits.
//!
//! `traits match REFERENCE VALUES` reads one text a line. `traits cluster VALUES` reads a count, a tab and a text.

use std::error::Error;
use std::fs::read_to_string;
use std::io::{BufWriter, Write, stdout};

use textcleanse_similar::{Clustering, Compared, Reference, Searcher, Splitter};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let mut splitter = Splitter::default();
    let mut searcher = Searcher::default();
    let mut out = BufWriter::new(stdout());
    let mut print = |value: usize, compared: &[Compared]| {
        compared.iter().try_for_each(|one| {
            writeln!(out, "{value} {} {}", one.entry, one.traits.0.map(|measure| measure.to_string()).join(" "))
        })
    };
    match &arguments[..] {
        [job, reference, values] if job == "match" => {
            let entries: Vec<_> = read_to_string(reference)?.lines().map(|text| splitter.split(text, 0)).collect();
            let reference = Reference::new(&entries);
            for (value, text) in read_to_string(values)?.lines().enumerate() {
                print(value, searcher.compare(&reference, &splitter.split(text, 0)))?;
            }
        }
        [job, values] if job == "cluster" => {
            let (mut entries, mut counts) = (Vec::new(), Vec::new());
            for line in read_to_string(values)?.lines() {
                let (count, text) = line.split_once('\t').ok_or("a line has no count")?;
                counts.push(count.parse()?);
                entries.push(splitter.split(text, 0));
            }
            let clustering = Clustering::new(Reference::new(&entries), &counts);
            for value in 0..entries.len() {
                print(value, clustering.compare(value, &mut searcher))?;
            }
        }
        _ => return Err("give `match REFERENCE VALUES` or `cluster VALUES`".into()),
    }
    Ok(())
}
