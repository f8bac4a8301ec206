//! Where results go. A file appears whole or not at all, and never in place of an input.

use std::fs::{File, Metadata, OpenOptions};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result, bail, ensure};
use terminal_size::{Width, terminal_size_of};

use super::temporary::Temporary;
use crate::formats::looks_like_traces;
use crate::language::{Voice, message, text};
use crate::render::export::openlineage::is_own_event;
use crate::render::terminal::screen::{self, Screen};
use crate::scan::{FileIdentity, InputFile, holds_summary, start_of};

pub fn warn(text: &str) {
    // With standard error gone there is nowhere left to complain.
    _ = anstream::stderr().write_all(text::without_ci_commands(text).as_bytes());
}

/// Text for people.
pub fn print(text: &str) -> Result<()> {
    let text = text::without_ci_commands(&screen::wrapped(text));
    Output::stdout().write(text.as_bytes()).map(drop)
}

/// That of standard output. `COLUMNS` overrides its width, and `NO_COLOR` and `CLICOLOR_FORCE` its colour.
pub fn screen() -> Screen {
    let stated = std::env::var("COLUMNS")
        .ok()
        .and_then(|columns| columns.parse().ok());
    let measured = || terminal_size_of(io::stdout()).map(|(Width(columns), _)| columns.into());
    Screen {
        columns: stated.or_else(measured),
        has_colour: AutoStream::choice(&io::stdout()) != ColorChoice::Never,
    }
}

pub struct Output {
    /// As the user gave it.
    pub name: PathBuf,
    target: Target,
}

#[derive(PartialEq)]
enum Target {
    Stdout,
    /// A device or a pipe, which can be written to but not replaced.
    Special,
    /// With links resolved, so that a link keeps pointing at the result.
    File(PathBuf),
}

/// Written, but not yet under its name. Dropping it leaves nothing behind.
#[must_use]
pub enum Staged<'a> {
    File {
        temporary: Temporary,
        path: &'a Path,
    },
    /// What goes to a stream cannot be held back.
    Delivered,
}

/// Why a path cannot take a result.
#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("it is a directory")]
    IsDirectory,
    #[error("it names a directory")]
    NamesDirectory,
    #[error("it has no file name")]
    NoFileName,
    #[error("it is one of the inputs")]
    IsInput,
    #[error("it is a trace file")]
    IsTraceFile,
    #[error("it is a saved summary, which only `summarize` replaces")]
    IsSummary,
    #[error("it is read-only")]
    IsReadOnly,
}

/// The files that a command may replace, of those that staintrace also reads.
#[derive(Clone, Copy, PartialEq)]
pub enum Replaces {
    NoData,
    Summary,
    ExportedEvents,
}

impl Output {
    pub fn stdout() -> Self {
        Self {
            name: "-".into(),
            target: Target::Stdout,
        }
    }

    /// Checks all that can be checked before the input is read, so that a long run does not end in a typing mistake.
    pub fn prepare(name: &Path, inputs: &[FileIdentity], own: Replaces) -> Result<Self> {
        if name.as_os_str() == "-" || name == Path::new("/dev/stdout") {
            return Ok(Self::stdout());
        }
        let target = Self::target_of(name, inputs, own)
            .with_context(|| format!("cannot write {}", name.display()))?;
        Ok(Self {
            name: name.to_owned(),
            target,
        })
    }

    fn target_of(name: &Path, inputs: &[FileIdentity], own: Replaces) -> Result<Target> {
        let path = match name.metadata() {
            Ok(metadata) if metadata.is_dir() => bail!(Refusal::IsDirectory),
            Ok(metadata) if !metadata.is_file() => return Ok(Target::Special),
            Ok(metadata) => path_to_replace(name, &metadata, inputs, own)?,
            Err(_) => path_to_create(name)?,
        };
        Temporary::beside(&path)?;
        Ok(Target::File(path))
    }

    pub fn is_stdout(&self) -> bool {
        self.target == Target::Stdout
    }

    pub fn write(&self, contents: &[u8]) -> Result<Staged<'_>> {
        self.write_with(|writer| writer.write_all(contents))
    }

    pub fn write_with(
        &self,
        produce: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> Result<Staged<'_>> {
        self.stage(produce)
            .with_context(|| format!("cannot write {}", self.name.display()))
    }

    fn stage(
        &self,
        produce: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> io::Result<Staged<'_>> {
        let fill = |writer: &mut (dyn Write + Send)| {
            let mut writer = BufWriter::new(writer);
            match produce(&mut writer).and_then(|()| writer.flush()) {
                // The reader has seen enough, as `head` does.
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
                result => result,
            }
        };
        match &self.target {
            Target::Stdout => fill(&mut io::stdout())?,
            Target::Special => fill(&mut OpenOptions::new().write(true).open(&self.name)?)?,
            Target::File(path) => {
                let mut temporary = Temporary::beside(path)?;
                fill(temporary.file())?;
                return Ok(Staged::File { temporary, path });
            }
        }
        Ok(Staged::Delivered)
    }
}

impl Staged<'_> {
    /// It takes over the permissions of a file that it replaces.
    pub fn commit(self) -> Result<()> {
        self.commit_with(None)
    }

    /// For a copy of a file with secrets.
    pub fn commit_as_private_as(self, original: &Metadata) -> Result<()> {
        self.commit_with(Some(original))
    }

    fn commit_with(self, original: Option<&Metadata>) -> Result<()> {
        if let Self::File {
            mut temporary,
            path,
        } = self
        {
            let permissions = match original {
                Some(original) => Some(temporary.permissions_like(original)),
                None => path.metadata().ok().map(|replaced| replaced.permissions()),
            };
            temporary
                .rename_to(path, permissions)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

fn path_to_replace(
    name: &Path,
    metadata: &Metadata,
    inputs: &[FileIdentity],
    own: Replaces,
) -> Result<PathBuf> {
    let path = name.canonicalize()?;
    if inputs.contains(&FileIdentity::new(name, metadata)) {
        bail!(Refusal::IsInput);
    }
    // A rename asks only the directory's leave, and not the file's.
    if metadata.permissions().readonly() {
        bail!(Refusal::IsReadOnly);
    }
    // Not read this time, perhaps, but a filter or a shell glob makes that an easy slip.
    if holds_summary(&InputFile::named(&path)) {
        ensure!(own == Replaces::Summary, Refusal::IsSummary);
    } else if looks_like_traces(&start_of(&path)) {
        ensure!(
            own == Replaces::ExportedEvents && holds_only_own_events(&path)?,
            Refusal::IsTraceFile
        );
    }
    Ok(path)
}

fn holds_only_own_events(path: &Path) -> io::Result<bool> {
    let mut lines = BufReader::new(File::open(path)?).lines();
    Ok(lines.all(|line| line.is_ok_and(|line| is_own_event(&line))))
}

fn path_to_create(name: &Path) -> Result<PathBuf> {
    if name.as_os_str().as_encoded_bytes().ends_with(b"/") {
        bail!(Refusal::NamesDirectory);
    }
    let directory = name
        .parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    let directory = directory
        .canonicalize()
        .with_context(|| format!("directory {}", directory.display()))?;
    Ok(directory.join(name.file_name().ok_or(Refusal::NoFileName)?))
}

/// The files that one command can write, each of which the user may ask for.
pub struct Outputs<const N: usize>([Option<Output>; N]);

/// Makes one of them.
pub type Contents<'a> = &'a (dyn Fn(&mut (dyn Write + Send)) -> io::Result<()> + Sync);

impl<const N: usize> Outputs<N> {
    pub fn prepare(names: [Option<&Path>; N], inputs: &[FileIdentity]) -> Result<Self> {
        let mut outputs = Self([const { None }; N]);
        for (place, name) in names.into_iter().enumerate() {
            let Some(name) = name else { continue };
            let output = Output::prepare(name, inputs, Replaces::NoData)?;
            outputs.refuse_clash_with(&output)?;
            outputs.0[place] = Some(output);
        }
        Ok(outputs)
    }

    /// Fails if it would replace one of these.
    pub fn refuse_clash_with(&self, output: &Output) -> Result<()> {
        let is_taken = self.asked().any(|other| other.target == output.target);
        ensure!(
            !is_taken || output.target == Target::Special,
            "two outputs cannot both go to {}",
            output.name.display()
        );
        Ok(())
    }

    fn asked(&self) -> impl Iterator<Item = &Output> {
        self.0.iter().flatten()
    }

    pub fn takes_stdout(&self) -> bool {
        self.asked().any(Output::is_stdout)
    }

    /// No file gets its name until all are written.
    pub fn write(&self, contents: [Contents<'_>; N]) -> Result<()> {
        let pairs = self.0.iter().zip(contents);
        let staged =
            pairs.filter_map(|(output, contents)| Some(output.as_ref()?.write_with(contents)));
        Result::<Vec<_>>::from_iter(staged)?
            .into_iter()
            .try_for_each(Staged::commit)
    }

    /// A paragraph that names them. Empty where none was asked for.
    pub fn wrote(&self, voice: Voice) -> String {
        let names = self
            .asked()
            .map(|output| text::printable(&output.name.to_string_lossy()));
        let sentence = match &Vec::from_iter(names)[..] {
            [] => return String::new(),
            [first, second] => message!("wrote-two-files", first = &**first, second = &**second),
            files => message!("wrote-file", file = files.concat()),
        };
        format!("\n{}\n", sentence.text(voice))
    }
}
