//! A table that was compressed with gzip.

use flate2::read::MultiGzDecoder;

use super::input::Input;

/// It is unpacked as it is read. Files that were packed and then joined are read to their end.
pub(super) fn unpack(input: Input<'_>) -> Input<'_> {
    Input::stream(MultiGzDecoder::new(input))
}
