use std::io::{Cursor, Write};

use driftbook_formats::{expand, is_archive, members};
use proptest::{
    collection::{btree_map, vec},
    prelude::*,
    sample::Index,
};

fn packed(bytes: Vec<u8>, is_gzip: &bool) -> Vec<u8> {
    if !is_gzip {
        return zstd::encode_all(bytes.as_slice(), 1).unwrap();
    }
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(&bytes).unwrap();
    encoder.finish().unwrap()
}

proptest! {
    #[test]
    fn files_come_back_through_any_layers_and_never_in_part(
        files in btree_map("[a-zé]{1,70}(/[a-z]{1,70})?", vec(any::<u8>(), 0..700), 1..4),
        layers in vec(any::<bool>(), 0..=3),
        cut: Index,
    ) {
        let (mut tar, mut zip) = (tar::Builder::new(Vec::new()), zip::ZipWriter::new(Cursor::new(Vec::new())));
        for (name, content) in files.iter().rev() {
            let mut header = tar::Header::new_gnu();
            header.set_size(content.len() as u64);
            tar.append_data(&mut header, name, content.as_slice()).unwrap();
            zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(content).unwrap();
        }
        let files = Vec::from_iter(files);
        for archive in [tar.into_inner().unwrap(), zip.finish().unwrap().into_inner()] {
            let bytes = layers.iter().fold(archive, packed);
            let archive = expand(&bytes).unwrap();
            prop_assert!(is_archive(&archive));
            prop_assert_eq!(&members(&archive).unwrap(), &files);
            let left = members(&archive[..cut.index(archive.len())]).unwrap_or_default();
            prop_assert!(left.iter().all(|file| files.contains(file)));
        }
    }
}
