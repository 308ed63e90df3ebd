//! Opening the files that users name.

use crate::{Diagnostic, Error, Result};
use encoding_rs_io::DecodeReaderBytes;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

/// Whether a path is `-`, which stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// The bytes of a file, or of standard input for `-`: unpacked if they are gzip, and as UTF-8 if they are UTF-16.
pub fn open(path: &Path) -> Result<Box<dyn Read + Send>> {
    static STANDARD_INPUT_IS_TAKEN: AtomicBool = AtomicBool::new(false);
    let bytes: Box<dyn Read + Send> = if !is_standard_stream(path) {
        Box::new(File::open(path).map_err(|cause| unreadable(path, &cause))?)
    } else if STANDARD_INPUT_IS_TAKEN.swap(true, Ordering::Relaxed) {
        return Err(Diagnostic::error("only one file can be standard input").into());
    } else {
        Box::new(io::stdin())
    };
    let mut bytes = BufReader::new(bytes);
    Ok(match bytes.fill_buf().map_err(|cause| unreadable(path, &cause))? {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(bytes)),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Box::new(DecodeReaderBytes::new(bytes)),
        _ => Box::new(bytes),
    })
}

/// The error for a file that cannot be read.
pub fn unreadable(path: &Path, cause: &io::Error) -> Error {
    Diagnostic::error(format!("cannot read {}: {cause}", path.display())).into()
}
