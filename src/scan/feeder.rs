//! Feeds one thread's consumer with the text of a file, or of each member of an archive.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use jiff::civil::Date;

use super::blocks::{Block, Blocks};
use super::expansion::Expansion;
use super::fault::ReadFault;
use super::layout::directory_date;
use super::open::{Content, Reader, Unpacked, unpack_member};
use super::{Expectation, FileIdentity, InputFile, STDIN_PATH, archive};
use crate::model::{Origin, Source};

/// A file, or a member of an archive.
#[derive(Clone)]
pub struct Document {
    pub source: Arc<Source>,
    /// The date directory that holds it.
    pub date: Option<Date>,
    pub expectation: Expectation,
    /// The position among the discovered files of this file, or of the archive around it.
    pub file: usize,
    pub is_member: bool,
}

pub enum NotText {
    Summary,
    /// With what it looks like.
    Foreign(String),
    /// It was removed after it had been listed.
    Vanished,
}

/// One thread's end of the scan.
pub trait BlockConsumer: Send {
    /// It holds text, though perhaps none at all.
    fn opened(&mut self, document: &Document);
    /// `origin` is the line before the block. The consumer advances it by one for each line, ended or not.
    fn text(&mut self, document: &Document, block: &[u8], origin: &mut Origin);
    fn not_text(&mut self, document: &Document, what: NotText);
    fn unreadable(&mut self, document: &Document, origin: &Origin, fault: ReadFault<'_>);
    fn is_finished(&self) -> bool;
}

pub(super) struct Feeder<'a, C> {
    pub consumer: C,
    pub buffer: Vec<u8>,
    /// The files that are read from disk.
    identities: &'a HashSet<FileIdentity>,
}

impl<'a, C: BlockConsumer> Feeder<'a, C> {
    pub fn new(consumer: C, identities: &'a HashSet<FileIdentity>) -> Self {
        Self {
            consumer,
            buffer: Vec::new(),
            identities,
        }
    }

    /// Returns whether the stream was cut off.
    pub fn read_text(&mut self, document: &Document, chunk: u32, reader: impl Read) -> bool {
        let mut origin = Origin {
            source: document.source.clone(),
            chunk,
            line_in_chunk: 0,
        };
        self.consumer.opened(document);
        let (mut blocks, mut is_cut_off) = (Blocks::new(reader), false);
        while !self.consumer.is_finished()
            && let Some(block) = blocks.next(&mut self.buffer)
        {
            is_cut_off = matches!(&block, Block::Failure(error) if error.kind() == io::ErrorKind::UnexpectedEof);
            hand_over(&mut self.consumer, document, block, &mut origin);
        }
        is_cut_off
    }

    /// `file` is `None` for a member. Returns whether the stream was cut off, and that has been reported.
    pub fn read_unpacked(
        &mut self,
        document: &Document,
        file: Option<&InputFile>,
        Unpacked {
            content,
            reader,
            layers,
        }: Unpacked<Reader<'_>>,
        expansion: &Expansion,
    ) -> bool {
        let is_tar = match content {
            Content::Text => return self.read_text(document, 0, reader),
            Content::Summary => return self.not_text(document, NotText::Summary),
            Content::Foreign(appearance) => {
                return self.not_text(document, NotText::Foreign(appearance));
            }
            Content::Tar => true,
            Content::Zip => false,
        };
        let on_disk = file.and_then(|file| Some((&*file.path, file.size?)));
        let indexed = on_disk
            .filter(|_| !is_tar && layers == 0)
            .and_then(|(path, size)| {
                expansion.set_packed_size(size);
                archive::open_zip(path)
            });
        let mut is_cut_off = false;
        let visit = &mut |path: &Path, contents: io::Result<&mut dyn Read>| {
            let unpacked_copy =
                on_disk.and_then(|(archive, _)| FileIdentity::of(&archive.parent()?.join(path)));
            let is_copy = unpacked_copy.is_some_and(|copy| self.identities.contains(&copy));
            if let Some(member) = document.member(path).filter(|_| !is_copy) {
                // A tar archive does not compress, and the layer around it is counted already.
                let contents = contents.map(|it| {
                    if is_tar {
                        Box::new(it) as Reader<'_>
                    } else {
                        Box::new(expansion.unpacked(it))
                    }
                });
                match contents
                    .and_then(|it| unpack_member(it, layers + 1, expansion, member.expectation))
                {
                    Ok(unpacked) => {
                        is_cut_off = self.read_unpacked(&member, None, unpacked, expansion)
                    }
                    Err(error) => self.cannot_open(&member, &error),
                }
            }
            !self.consumer.is_finished() && !expansion.is_bomb()
        };
        let result = match indexed {
            Some(zip) => {
                archive::read_zip(zip, visit);
                Ok(())
            }
            None if is_tar => archive::read_tar(reader, visit),
            None => archive::read_zip_stream(reader, visit),
        };
        match result.and_then(|()| expansion.check()) {
            Err(error) if !is_cut_off => {
                let archive = Document {
                    expectation: Expectation::TraceName,
                    ..document.clone()
                };
                self.consumer.unreadable(
                    &archive,
                    &Origin::whole_file(document.source.clone()),
                    ReadFault::Archive(&error),
                );
                false
            }
            result => result.is_err(),
        }
    }

    fn not_text(&mut self, document: &Document, what: NotText) -> bool {
        self.consumer.not_text(document, what);
        false
    }

    pub fn cannot_open(&mut self, document: &Document, error: &io::Error) {
        if error.kind() == io::ErrorKind::NotFound && document.expectation != Expectation::Named {
            self.consumer.not_text(document, NotText::Vanished);
        } else {
            // Whatever its name, it may have held traces.
            let document = Document {
                expectation: Expectation::TraceName,
                ..document.clone()
            };
            let origin = Origin::whole_file(document.source.clone());
            self.consumer
                .unreadable(&document, &origin, ReadFault::CannotOpen(error));
        }
    }
}

impl Document {
    /// `None` for a name that never holds traces.
    fn member(&self, path: &Path) -> Option<Self> {
        let name = match &*self.source.name {
            STDIN_PATH => path.display().to_string(),
            archive => format!(
                "{archive}!/{}",
                path.strip_prefix(".").unwrap_or(path).display()
            ),
        };
        let (expectation, date) = (
            Expectation::of_name(path)?,
            path.parent().and_then(directory_date).or(self.date),
        );
        Some(Self {
            source: Source::new(name),
            date,
            expectation,
            file: self.file,
            is_member: true,
        })
    }
}

pub(super) fn hand_over(
    consumer: &mut impl BlockConsumer,
    document: &Document,
    block: Block<'_>,
    origin: &mut Origin,
) {
    let mut lose = |lines: u64, fault: ReadFault<'_>| {
        let first_line = Origin {
            line_in_chunk: origin.line_in_chunk + 1,
            ..origin.clone()
        };
        consumer.unreadable(document, &first_line, fault);
        origin.line_in_chunk += lines;
    };
    match block {
        Block::TooLarge { lines } => lose(lines, ReadFault::ValueTooLong),
        Block::Failure(error) => lose(1, ReadFault::Stream(&error)),
        Block::Text(text) => {
            consumer.text(document, text, origin);
            // The next block goes on with the same line.
            origin.line_in_chunk -= u64::from(!text.ends_with(b"\n"));
        }
    }
    document
        .source
        .set_line_count(origin.chunk, origin.line_in_chunk);
}
