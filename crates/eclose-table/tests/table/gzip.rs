use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::*;

fn packed(file: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(file.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_packed_file_reads_as_the_plain_one_does() {
    // The last cell calls for a second pass.
    let file = file_with((100..400).map(|row| format!("1.{row}")).chain(["2,5".into()]));
    let (start, end) = file.split_at(1000);
    for bytes in [packed(&file), [packed(start), packed(end)].concat()] {
        assert_eq!(contents(&read(&bytes)), contents(&read(&file)));
        assert_eq!(contents(&read_for(&bytes, "y", "").unwrap()), contents(&read(&file)));
    }
}

#[test]
fn a_file_that_was_cut_short_or_packed_twice_is_refused() {
    let bytes = packed(file_with(0..500));
    assert_refused(read_with(&bytes[..bytes.len() - 20], ""), &["cannot read"]);
    assert_refused(read_with(packed(bytes), ""), &["twice"]);
}
