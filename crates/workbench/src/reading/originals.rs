//! Keeping the files that runs are read from, and reading them again from the archive.

use std::{collections::HashMap, sync::Arc};

use driftbook_archive::{Archive, Import, Original, Packed, PartKey};
use driftbook_formats::{Format, ParsedRun, ProwRun};
use driftbook_model::{Error, Result};
use rayon::prelude::*;

use super::{
    Reader,
    folders::CriterionPieces,
    inputs::Input,
    opening::{Reading, read_together, unpack},
};

/// An original on its way to the archive, with its symbols if it has any.
pub struct KeptFile {
    pub original: Original,
    pub objects: Vec<Packed>,
}

/// All that one reading needed. Files that are read together share one list.
pub type KeptFiles = Arc<[Arc<KeptFile>]>;

impl KeptFile {
    pub(super) fn new(input: &Input, bytes: &[u8], symbols: Option<&[u8]>) -> Result<Self> {
        let (object, symbols) = (Packed::new(bytes)?, symbols.map(Packed::new).transpose()?);
        let original = Original {
            object: object.id.clone(),
            path: input.place(),
            name: input.name.clone(),
            was_found: input.was_found,
            format: None,
            symbols: symbols.as_ref().map(|symbols| symbols.id.clone()),
        };
        Ok(Self { original, objects: [object].into_iter().chain(symbols).collect() })
    }
}

/// What an archived import's originals hold today, and why each of the others cannot be read.
pub struct Reread {
    pub parts: HashMap<PartKey, ParsedRun>,
    pub failures: Vec<String>,
}

pub fn read_again(archive: &Archive, import: &Import) -> Result<Reread> {
    let table = serde_json::from_value(import.options.clone()).unwrap_or_default();
    let reader = Reader { table, ..Reader::default() };
    let open = |original: &Original| -> Result<Vec<(Input, Reading)>> {
        let symbols =
            original.symbols.as_ref().map(|id| archive.object(id)).transpose()?.transpose();
        Ok(match archive.object(&original.object)?.and_then(|bytes| Ok((bytes, symbols?))) {
            Ok((bytes, symbols)) => {
                let format = original.format.as_deref().map(Format::named).transpose()?;
                unpack(
                    &Input::archived(original, symbols),
                    &bytes,
                    &Reader { format, ..reader.clone() },
                    0,
                )
            }
            Err(lost) => {
                vec![(Input::archived(original, None), Reading::Broken(None, Error::other(lost)))]
            }
        })
    };
    let opened = import.originals.par_iter().map(open).collect::<Result<Vec<_>>>()?;
    let is_broken = |own: &[(Input, Reading)]| {
        own.iter().any(|(_, reading)| matches!(reading, Reading::Broken(..)))
    };
    // What is left of files that are read together would pass for the whole.
    let lacks_a_piece = import
        .originals
        .iter()
        .zip(&opened)
        .any(|(original, own)| original.format.is_none() && is_broken(own));

    let (mut readings, mut criterion, mut artifacts) =
        (Vec::new(), CriterionPieces::default(), Vec::new());
    for (input, reading) in opened.into_iter().flatten() {
        match reading {
            Reading::Piece(_) | Reading::Artifact(..) if lacks_a_piece => (),
            Reading::Piece(_) if ProwRun::FILES.contains(&input.folder_and_file().1.as_str()) => (),
            Reading::Piece(bytes) => criterion.add(input, bytes),
            Reading::Artifact(artifact, digest) => artifacts.push((input, artifact, digest)),
            reading => readings.push((input, reading)),
        }
    }
    let mut reread = Reread { parts: HashMap::new(), failures: Vec::new() };
    for (input, reading) in
        readings.into_iter().chain(criterion.read()).chain(read_together(artifacts))
    {
        match reading {
            Reading::Runs { parsed, .. } => reread.parts.extend(
                parsed
                    .runs
                    .into_iter()
                    .enumerate()
                    .map(|(index, part)| (PartKey { path: input.place(), index }, part)),
            ),
            Reading::Broken(_, error) => reread.failures.push(error.message),
            _ => (),
        }
    }
    Ok(reread)
}
