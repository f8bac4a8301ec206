//! A file that is still being written. It is removed if it is dropped, or if the process is told to stop.

use std::collections::BTreeSet;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use tempfile::NamedTempFile;

/// Every path that a temporary file has had. The names are random, so one that is gone is nobody else's either.
static PATHS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn paths() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Temporary(NamedTempFile);

impl Temporary {
    /// In the same directory, because only there is a rename atomic. It has the permissions that the result should have.
    pub fn beside(path: &Path) -> io::Result<Self> {
        static WATCH: Once = Once::new();
        // Without the watch, the only loss is a file left behind.
        WATCH.call_once(|| _ = remove_all_on_a_signal());
        let create = |temporary: &Path| {
            let mut paths = paths();
            let file = OpenOptions::new()
                .write(true)
                .create_new(true)
                .open(temporary)?;
            paths.insert(temporary.to_owned());
            Ok(file)
        };
        let file = tempfile::Builder::new()
            .prefix(".staintrace-")
            .make_in(path.parent().unwrap_or(path), create)?;
        if let Ok(replaced) = fs::metadata(path) {
            file.as_file().set_permissions(replaced.permissions())?;
        }
        Ok(Self(file))
    }

    pub fn file(&mut self) -> &mut File {
        self.0.as_file_mut()
    }

    pub fn rename_to(self, path: &Path) -> io::Result<()> {
        let _before_any_removal = paths();
        self.0.persist(path)?;
        Ok(())
    }
}

/// The process then dies of the signal, as it would have. SIGHUP is left alone, so that `nohup` still works.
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
