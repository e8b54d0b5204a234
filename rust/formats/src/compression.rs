//! Reading a file's bytes, plain or compressed.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use crate::{ParseError, ReadError};

/// The most bytes of content in one file.
const MAX_BYTES: u64 = 4 << 30;

/// Past `FREE_BYTES` of content, a file may expand this many times. Real ones reach about 300.
const MAX_EXPANSION: u64 = 750;
const FREE_BYTES: u64 = 256 << 20;

/// The endings of compressed files.
pub const COMPRESSION_SUFFIXES: [&str; 4] = [".gz", ".bz2", ".xz", ".lzma"];

/// A file's content, decompressed as it is read.
pub(crate) struct Content<'a> {
    path: &'a Path,
    stream: io::Take<Box<dyn Read>>,
    /// The size of the file, unless it is compressed.
    plain_size: Option<u64>,
}

impl<'a> Content<'a> {
    /// Opens a file, telling its compression from its first bytes.
    pub fn open(path: &'a Path) -> Result<Self, ReadError> {
        let open = || {
            let file = File::open(path)?;
            let size = file.metadata()?.len();
            let mut file = BufReader::with_capacity(1 << 16, file);
            let mut plain_size = None;
            let stream: Box<dyn Read> = match file.fill_buf()? {
                [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(file)),
                [b'B', b'Z', b'h', ..] => Box::new(bzip2::bufread::MultiBzDecoder::new(file)),
                [0xfd, b'7', b'z', b'X', b'Z', ..] | [0x5d, 0, 0, ..] => {
                    let flags = liblzma::stream::CONCATENATED;
                    let decoder = liblzma::stream::Stream::new_auto_decoder(MAX_BYTES, flags)?;
                    Box::new(liblzma::bufread::XzDecoder::new_stream(file, decoder))
                }
                _ => {
                    plain_size = Some(size);
                    Box::new(file)
                }
            };
            let expanded = size.saturating_mul(MAX_EXPANSION).clamp(FREE_BYTES, MAX_BYTES);
            let limit = if plain_size.is_some() { MAX_BYTES } else { expanded };
            Ok(Self { path, stream: stream.take(limit), plain_size })
        };
        open().map_err(|source| ReadError::Io { path: path.into(), source })
    }

    /// Its first `count` bytes.
    pub fn head(mut self, count: u64) -> Result<Vec<u8>, ReadError> {
        let mut bytes = Vec::new();
        let outcome = self.stream.by_ref().take(count).read_to_end(&mut bytes);
        self.checked(outcome).map(|()| bytes)
    }

    /// All of it.
    pub fn all(mut self) -> Result<Vec<u8>, ReadError> {
        let size = self.plain_size.unwrap_or(0);
        if size >= MAX_BYTES {
            self.stream.set_limit(0);
        }
        let mut bytes = Vec::with_capacity(size.min(self.stream.limit()) as usize);
        let outcome = self.stream.read_to_end(&mut bytes);
        self.checked(outcome).map(|()| bytes)
    }

    fn checked<T>(&self, outcome: io::Result<T>) -> Result<(), ReadError> {
        let path = self.path.into();
        let message = match outcome {
            Err(source) if source.raw_os_error().is_some() => {
                return Err(ReadError::Io { path, source });
            }
            Err(cause) => format!("the compressed data is damaged or cut off ({cause})"),
            Ok(_) if self.stream.limit() > 0 => return Ok(()),
            Ok(_) => format!(
                "the content is past the limit of {} GiB, or of {MAX_EXPANSION} times the \
                 compressed size once over {} MiB",
                MAX_BYTES >> 30,
                FREE_BYTES >> 20
            ),
        };
        Err(ReadError::Invalid { path, error: ParseError::in_whole_file(message) })
    }
}

/// Writes the content of the file at `path` to `target`, decompressed.
pub fn decompress(path: &Path, target: &mut impl Write) -> Result<(), ReadError> {
    let mut content = Content::open(path)?;
    let outcome = io::copy(&mut content.stream, target).and_then(|_| target.flush());
    content.checked(outcome)
}
