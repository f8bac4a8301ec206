//! Tells whether two paths lead to one file.

use std::fs::Metadata;
use std::path::Path;

/// Equal for a file and any link to it. It holds no handle open, so a hundred thousand can be kept.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FileIdentity {
    #[cfg(unix)]
    device: u64,
    #[cfg(unix)]
    inode: u64,
    #[cfg(not(unix))]
    resolved_path: std::path::PathBuf,
}

impl FileIdentity {
    #[cfg(unix)]
    pub fn new(_path: &Path, metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self {
            device: metadata.dev(),
            inode: metadata.ino(),
        }
    }

    #[cfg(not(unix))]
    pub fn new(path: &Path, _metadata: &Metadata) -> Self {
        let resolved_path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        Self { resolved_path }
    }

    pub fn of(path: &Path) -> Option<Self> {
        Some(Self::new(path, &path.metadata().ok()?))
    }

    /// The file that standard input is redirected from, where the system tells.
    pub fn of_stdin() -> Option<Self> {
        Self::of(Path::new("/dev/stdin"))
    }
}
