//! HotSpot's attach protocol, as far as `threaddump` needs it.
//!
//! A JVM opens its socket when it gets SIGQUIT while a file asks for that. The signal ends any process that does not
//! handle it, so it is sent only once, and only to a process that is seen to.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, kill_process};

use super::{BETWEEN_LOOKS, Target};

/// The version, the command, and its three arguments.
const THREAD_DUMP: &[u8] = b"1\0threaddump\0\0\0\0";
const SUCCESS: &[u8] = b"0\n";
const LONGEST_WAKE_UP: Duration = Duration::from_secs(10);
/// A JVM that is short of heap can pause for long.
const LONGEST_ANSWER: Duration = Duration::from_secs(60);
const LONGEST_DUMP_BYTES: usize = 256 << 20;

pub struct Jvm {
    target: Target,
}

impl Jvm {
    pub fn attach(target: Target, is_stopped: &AtomicBool) -> Result<Self> {
        let jvm = Self { target };
        if let Err(error) = jvm.connect() {
            match error.downcast_ref().map(io::Error::kind) {
                Some(io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused) => {
                    jvm.wake(is_stopped)?
                }
                _ => {
                    return Err(
                        error.context(format!("cannot attach to process {}", jvm.target.pid()))
                    );
                }
            }
        }
        Ok(jvm)
    }

    /// Through its own root, since a service may have a private `/tmp`.
    fn temporary_folder(&self) -> PathBuf {
        format!("/proc/{}/root/tmp", self.target.pid()).into()
    }

    /// Anyone can make a socket of that name, so who listens on it is checked before anything is sent.
    fn connect(&self) -> Result<UnixStream> {
        let pid = self.target.pid();
        ensure!(self.target.process.is_alive(), "the process has ended");
        let socket = UnixStream::connect(self.temporary_folder().join(format!(".java_pid{pid}")))?;
        let listener = rustix::net::sockopt::socket_peercred(&socket)?;
        ensure!(
            listener.pid.as_raw_pid() == pid,
            "another process listens on its socket"
        );
        Ok(socket)
    }

    fn wake(&self, is_stopped: &AtomicBool) -> Result<()> {
        let pid = self.target.pid();
        let path = self.temporary_folder().join(format!(".attach_pid{pid}"));
        // One that is there already is another tool's, and serves as well.
        let _request = match File::create_new(&path) {
            Ok(_) => Some(tempfile::TempPath::try_from_path(path)?),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => None,
            Err(error) => {
                bail!("cannot write to the /tmp of process {pid}, which attaching needs: {error}")
            }
        };
        let handled = self.target.process.status()?.sigcgt;
        ensure!(
            handled & 1 << (Signal::QUIT.as_raw() - 1) != 0,
            "process {pid} has no attach socket, and does not handle the signal that opens one, so it is left alone. \
             If it has just started, try again; if it runs with -Xrs, its socket in /tmp was deleted, and only a restart brings that back"
        );
        kill_process(
            Pid::from_raw(pid).context("no process has that id")?,
            Signal::QUIT,
        )?;
        let start = Instant::now();
        while self.connect().is_err() {
            ensure!(
                !is_stopped.load(Ordering::Relaxed),
                "stopped before the first dump"
            );
            ensure!(
                start.elapsed() < LONGEST_WAKE_UP,
                self.target.attach_is_off()
            );
            std::thread::sleep(BETWEEN_LOOKS);
        }
        Ok(())
    }

    /// The dump, and how long the JVM took to make it.
    pub fn dump(&self, is_stopped: &AtomicBool) -> Result<(Vec<u8>, Duration)> {
        let mut socket = self.connect()?;
        socket.set_read_timeout(Some(BETWEEN_LOOKS))?;
        let start = Instant::now();
        socket.write_all(THREAD_DUMP)?;
        let (mut answer, mut took) = (Vec::new(), None);
        let mut block = vec![0; 64 << 10];
        loop {
            match socket.read(&mut block) {
                Ok(0) => break,
                Ok(count) => {
                    took.get_or_insert(start.elapsed());
                    answer.extend(&block[..count]);
                }
                Err(error)
                    if matches!(
                        error.kind(),
                        io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted
                    ) =>
                {
                    ensure!(!is_stopped.load(Ordering::Relaxed), "stopped");
                }
                Err(error) => return Err(error.into()),
            }
            ensure!(
                start.elapsed() < LONGEST_ANSWER,
                "the JVM has not answered for a minute, as when it does nothing but collect garbage"
            );
            ensure!(answer.len() < LONGEST_DUMP_BYTES, "a dump is over 256 MiB");
        }
        let dump = answer
            .strip_prefix(SUCCESS)
            .context("the JVM refused a dump; it answers only its own user and group")?;
        Ok((self.with_cpu_times(dump), took.unwrap_or_default()))
    }

    /// JDK 8 prints none, so they are added from `/proc`, in the form that later JDKs have.
    fn with_cpu_times(&self, dump: &[u8]) -> Vec<u8> {
        let completed = |line: &[u8]| {
            let heading = str::from_utf8(line)
                .ok()
                .filter(|line| line.starts_with('"') && !line.contains(" cpu="))?;
            let (start, rest) = heading.rsplit_once(" tid=")?;
            let id =
                i32::from_str_radix(rest.split_once("nid=0x")?.1.split(' ').next()?, 16).ok()?;
            let cpu_ns = self
                .target
                .process
                .task_from_tid(id)
                .ok()?
                .schedstat()
                .ok()?
                .sum_exec_runtime;
            Some(format!(
                "{start} cpu={:.2}ms tid={rest}",
                cpu_ns as f64 / 1e6
            ))
        };
        let mut whole = Vec::with_capacity(dump.len());
        for line in dump.split_inclusive(|&byte| byte == b'\n') {
            whole.extend(
                completed(line)
                    .as_ref()
                    .map_or(line, |line| line.as_bytes()),
            );
        }
        whole
    }
}
