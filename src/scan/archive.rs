//! The files inside a tar or zip archive, one after another, without writing them anywhere.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use zip::ZipArchive;
use zip::result::ZipError;

/// Takes a member's path and its contents, or why it has none. Returns whether to go on.
pub type Visit<'a> = dyn FnMut(&Path, io::Result<&mut dyn Read>) -> bool + 'a;

type ZipFile = ZipArchive<BufReader<File>>;

/// A tar archive gives a member that is cut off no error, only fewer bytes.
struct Exactly<R> {
    reader: R,
    missing: u64,
}

impl<R: Read> Read for Exactly<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.reader.read(buffer)? {
            0 if self.missing > 0 && !buffer.is_empty() => Err(io::ErrorKind::UnexpectedEof.into()),
            count => {
                self.missing = self.missing.saturating_sub(count as u64);
                Ok(count)
            }
        }
    }
}

pub fn read_tar(reader: impl Read, visit: &mut Visit<'_>) -> io::Result<()> {
    let mut archive = tar::Archive::new(reader);
    for entry in archive.entries()? {
        let entry = entry?;
        if let Some(cause) = why_unread(&entry) {
            if !visit(&entry.path()?, Err(io::Error::other(cause))) {
                return Ok(());
            }
        } else if entry.header().entry_type().is_file() {
            let path = entry.path()?.into_owned();
            let mut contents = Exactly {
                missing: entry.size(),
                reader: entry,
            };
            if !visit(&path, Ok(&mut contents)) {
                return Ok(());
            }
        }
    }
    // The checksum of the compression around it comes after the archive's end.
    io::copy(&mut archive.into_inner(), &mut io::sink()).map(drop)
}

/// Of a member that may stand for traces. Any other link leads to another member.
fn why_unread(entry: &tar::Entry<'_, impl Read>) -> Option<&'static str> {
    let kind = entry.header().entry_type();
    let leads_outside = |target: &[u8]| target.starts_with(b"/") || target.starts_with(b"../");
    if kind.is_gnu_sparse() {
        // It can claim any size at no cost.
        Some("it is a sparse member; unpack the archive first")
    } else if kind.is_symlink()
        && entry
            .link_name_bytes()
            .is_some_and(|target| leads_outside(&target))
    {
        Some("it is a link that leads out of its folder; pack what it leads to, as `tar -h` does")
    } else {
        None
    }
}

fn into_io(error: ZipError) -> io::Error {
    match error {
        ZipError::Io(error) => error,
        other => io::Error::other(other),
    }
}

/// `None` if it has no index, as when it is cut off.
pub fn open_zip(path: &Path) -> Option<ZipFile> {
    ZipArchive::new(BufReader::new(File::open(path).ok()?)).ok()
}

pub fn read_zip(mut archive: ZipFile, visit: &mut Visit<'_>) {
    for index in 0..archive.len() {
        if !visit_zip_member(&mut archive, index, visit) {
            return;
        }
    }
}

/// Returns whether to go on.
fn visit_zip_member(archive: &mut ZipFile, index: usize, visit: &mut Visit<'_>) -> bool {
    let name = match archive.by_index_raw(index) {
        Ok(header) if header.is_file() => name_of(header.name_raw()),
        Ok(_) => return true,
        Err(_) => {
            let name = format!("member {}", index + 1);
            return visit(
                Path::new(&name),
                Err(io::Error::other("its header is corrupt")),
            );
        }
    };
    match archive.by_index(index) {
        Ok(mut member) => visit(Path::new(&name), Ok(&mut member)),
        Err(error) => visit(Path::new(&name), Err(into_io(error))),
    }
}

/// Windows PowerShell writes backslashes.
fn name_of(raw: &[u8]) -> String {
    String::from_utf8_lossy(raw).replace('\\', "/")
}

/// From the front, for a pipe or for an archive that has lost the index at its end.
pub fn read_zip_stream(reader: impl Read, visit: &mut Visit<'_>) -> io::Result<()> {
    let mut reader = BufReader::new(reader);
    while let Some(mut member) =
        zip::read::read_zipfile_from_stream(&mut reader).map_err(into_io)?
    {
        let name = name_of(member.name_raw());
        if !member.is_dir() && !visit(Path::new(&name), Ok(&mut member)) {
            break;
        }
    }
    Ok(())
}
