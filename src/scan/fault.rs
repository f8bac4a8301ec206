//! Why a file, or a part of one, cannot be read.

use std::io;

use super::blocks::MAX_VALUE_BYTES;
use super::corruption::is_corruption;

#[derive(Debug, thiserror::Error)]
pub enum ReadFault<'a> {
    #[error("cannot be read: {0}")]
    CannotOpen(&'a io::Error),
    #[error("the archive cannot be read to its end: {}", describe(.0))]
    Archive(&'a io::Error),
    #[error("{}", describe(.0))]
    Stream(&'a io::Error),
    #[error("the line or value is longer than the limit of {} MiB", MAX_VALUE_BYTES >> 20)]
    ValueTooLong,
}

#[derive(Debug, thiserror::Error)]
#[error("a frame claims more than the limit of {} MiB", MAX_VALUE_BYTES >> 20)]
pub struct FrameTooLong;

impl ReadFault<'_> {
    /// Whether the reading was stopped by a limit, so that the rest may be sound.
    pub fn is_past_a_limit(&self) -> bool {
        match self {
            Self::ValueTooLong => true,
            Self::CannotOpen(error) | Self::Archive(error) | Self::Stream(error) => {
                error.kind() == io::ErrorKind::FileTooLarge
                    || error
                        .get_ref()
                        .is_some_and(|cause| cause.is::<FrameTooLong>())
            }
        }
    }
}

fn describe(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => "the compressed data is cut off here".to_owned(),
        _ if is_corruption(error) => {
            format!("the compressed data is corrupt, and is left out from here on: {error}")
        }
        io::ErrorKind::FileTooLarge => error.to_string(),
        _ => format!("the file cannot be read from here on: {error}"),
    }
}
