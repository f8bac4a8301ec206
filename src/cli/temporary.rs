//! A file that is still being written. On Linux it has no name until it is whole, so a kill leaves nothing behind.

use std::collections::BTreeSet;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

/// Every path that a temporary file has had. The names are random, so one that is gone is nobody else's either.
static PATHS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn paths() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Temporary(File);

impl Temporary {
    /// In the same directory, because only there is a rename atomic.
    pub fn beside(path: &Path) -> io::Result<Self> {
        tempfile::tempfile_in(directory_of(path)).map(Self)
    }

    pub fn file(&mut self) -> &mut File {
        &mut self.0
    }

    /// Those that let in nobody whom `original` keeps out. It takes that file's group, or else gives its own no rights.
    pub fn permissions_like(&mut self, original: &Metadata) -> Permissions {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
            let has_its_group = fchown(&self.0, None, Some(original.gid())).is_ok();
            Permissions::from_mode(original.mode() & if has_its_group { 0o666 } else { 0o606 })
        }
        #[cfg(not(unix))]
        original.permissions()
    }

    /// A link cannot replace a file, so it first gets a hidden name.
    pub fn rename_to(mut self, path: &Path, permissions: Option<Permissions>) -> io::Result<()> {
        static WATCH: Once = Once::new();
        // Without the watch, the only loss is a file left behind.
        WATCH.call_once(|| _ = remove_all_on_a_signal());
        // It never has a name and wider rights at once.
        if let Some(permissions) = &permissions {
            self.0.set_permissions(permissions.clone())?;
        }
        let mut is_linked = false;
        let create = |hidden: &Path| {
            let mut paths = paths();
            is_linked = link(&self.0, hidden).is_ok();
            let file = if is_linked {
                self.0.try_clone()
            } else {
                File::create_new(hidden)
            }?;
            paths.insert(hidden.to_owned());
            Ok(file)
        };
        let mut hidden = tempfile::Builder::new()
            .prefix(".staintrace-")
            .make_in(directory_of(path), create)?;
        if let Some(permissions) = permissions {
            hidden.as_file().set_permissions(permissions)?;
        }
        if !is_linked {
            self.0.rewind()?;
            io::copy(&mut self.0, hidden.as_file_mut())?;
        }
        let _before_any_removal = paths();
        hidden.persist(path)?;
        Ok(())
    }
}

fn directory_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Only some file systems can give a name to a file that has none. On the others, it is copied.
#[cfg(target_os = "linux")]
fn link(file: &File, name: &Path) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, linkat};

    let unnamed = format!("/proc/self/fd/{}", file.as_raw_fd());
    Ok(linkat(CWD, unnamed, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// For the time that a copy takes. The process then dies of the signal, as it would have. SIGHUP is left alone, so that `nohup` still works.
#[cfg(unix)]
fn remove_all_on_a_signal() -> io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};

    let (sender, started) = std::sync::mpsc::channel::<signal_hook::iterator::Signals>();
    // The thread comes first: handlers with nobody to hear them would make the process deaf to Ctrl-C.
    std::thread::Builder::new().spawn(move || {
        if let Some(signal) = started
            .recv()
            .ok()
            .and_then(|mut signals| signals.forever().next())
        {
            let paths = paths();
            for path in paths.iter() {
                _ = fs::remove_file(path);
            }
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    _ = sender.send(signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?);
    Ok(())
}

#[cfg(not(unix))]
fn remove_all_on_a_signal() -> io::Result<()> {
    Ok(())
}
