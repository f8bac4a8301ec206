//! Feeds one thread's consumer with the text of a file, or of each member of an archive.

use std::hash::BuildHasher;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use foldhash::fast::FixedState;
use jiff::civil::Date;

use super::blocks::{Block, Blocks};
use super::corruption::{Corruption, ZipMember};
use super::expansion::Expansion;
use super::fault::ReadFault;
use super::layout::directory_date;
use super::open::{Content, Reader, Unpacked, rest_of, unpack_member};
use super::{Appearance, Expectation, InputFile, STDIN_PATH, archive};
use crate::model::{Origin, Source};

/// A file, or a member of an archive.
#[derive(Clone)]
pub struct Document {
    /// The same in every scan. Its name will not do, since that is masked.
    pub(super) id: u64,
    pub source: Arc<Source>,
    /// The date directory that holds it.
    pub date: Option<Date>,
    pub expectation: Expectation,
    /// The position among the discovered files of this file, or of the archive around it.
    pub file: usize,
    pub is_member: bool,
}

pub enum NotText {
    /// With its contents, if it is a member of an archive.
    Summary(Option<Arc<[u8]>>),
    Foreign(Appearance),
    /// A member of an archive, with a name that never holds traces.
    Unopened,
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
    pub corruption: &'a Corruption,
}

impl<'a, C: BlockConsumer> Feeder<'a, C> {
    pub fn new(consumer: C, corruption: &'a Corruption) -> Self {
        Self {
            consumer,
            buffer: Vec::new(),
            corruption,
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
        let mut blocks = Blocks::new(reader);
        let mut is_cut_off = false;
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
        unpacked: Unpacked<Reader<'_>>,
        expansion: &Expansion,
    ) -> bool {
        match unpacked.content {
            Content::Text => self.read_text(document, 0, unpacked.reader),
            Content::Summary => {
                let contents = document.is_member.then(|| rest_of(unpacked.reader));
                self.not_text(document, NotText::Summary(contents))
            }
            Content::Foreign(appearance) => self.not_text(document, NotText::Foreign(appearance)),
            Content::Tar | Content::Zip => self.read_archive(document, file, unpacked, expansion),
        }
    }

    fn read_archive(
        &mut self,
        document: &Document,
        file: Option<&InputFile>,
        unpacked: Unpacked<Reader<'_>>,
        expansion: &Expansion,
    ) -> bool {
        let archive = Archive {
            document,
            corruption: self.corruption,
            is_tar: unpacked.content == Content::Tar,
            layers: unpacked.layers,
            expansion,
        };
        let mut indexed_zip = None;
        if !archive.is_tar
            && archive.layers == 0
            && let Some(file) = file
            && let Some(size) = file.size
        {
            expansion.set_packed_size(size);
            indexed_zip = archive::open_zip(&file.path);
        }
        let mut is_cut_off = false;
        let visit = &mut |path: &Path, contents: io::Result<&mut dyn Read>| {
            if let Some(member) = self.wanted_member(&archive, path) {
                match contents.and_then(|contents| archive.unpack(contents, &member)) {
                    Ok(unpacked) => {
                        let member = member.found_packed(unpacked.layers > archive.layers + 1);
                        is_cut_off = self.read_unpacked(&member, None, unpacked, expansion)
                    }
                    Err(error) => self.cannot_open(&member, &error),
                }
            }
            !self.consumer.is_finished() && !expansion.is_bomb()
        };
        let result = match indexed_zip {
            Some(zip) => {
                archive::read_zip(zip, visit);
                Ok(())
            }
            None if archive.is_tar => archive::read_tar(unpacked.reader, visit),
            None => archive::read_zip_stream(unpacked.reader, visit),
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

    /// `None` for a name that never holds traces.
    fn wanted_member(&mut self, archive: &Archive<'_>, path: &Path) -> Option<Document> {
        let expectation = Expectation::of_name(path);
        let member = archive
            .document
            .member(path, expectation.unwrap_or(Expectation::Anything));
        if expectation.is_none() {
            self.consumer.not_text(&member, NotText::Unopened);
            return None;
        }
        Some(member)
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

/// An archive that is being read.
struct Archive<'a> {
    document: &'a Document,
    corruption: &'a Corruption,
    is_tar: bool,
    layers: usize,
    expansion: &'a Expansion,
}

impl Archive<'_> {
    fn unpack<'a>(
        &self,
        contents: &'a mut dyn Read,
        member: &Document,
    ) -> io::Result<Unpacked<Reader<'a>>> {
        // A tar archive does not compress, and the layer around it is counted already.
        let reader: Reader<'a> = if self.is_tar {
            Box::new(contents)
        } else {
            let guarded = self
                .corruption
                .guard(member.id, self.layers, ZipMember(contents));
            Box::new(self.expansion.unpacked(guarded))
        };
        unpack_member(
            reader,
            self.layers + 1,
            self.expansion,
            member.expectation,
            (member.id, self.corruption),
        )
    }
}

impl Document {
    /// One that has a packed file's name and is not packed is what a failed copy or download left of it.
    pub(super) fn found_packed(&self, is_packed: bool) -> Self {
        let mut document = self.clone();
        if !is_packed && self.expectation == Expectation::PackedName {
            document.expectation = Expectation::TraceName;
        }
        document
    }

    fn member(&self, path: &Path, expectation: Expectation) -> Self {
        let name = match &*self.source.name {
            STDIN_PATH => path.display().to_string(),
            archive => format!(
                "{archive}!/{}",
                path.strip_prefix(".").unwrap_or(path).display()
            ),
        };
        let date = path.parent().and_then(directory_date).or(self.date);
        Self {
            id: FixedState::default().hash_one((self.id, path)),
            source: Source::new(name),
            date,
            expectation,
            file: self.file,
            is_member: true,
        }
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
