//! Finds SeaTunnel's JVM, and makes sure that attaching to it is possible and safe. It only reads `/proc`.

use std::fmt;
use std::os::unix::fs::MetadataExt;

use anyhow::{Context, Result, bail, ensure};
use procfs::process::{MMapPath, Process};

use crate::language::text;
use crate::model::secrets;

const SERVER: &str = "org.apache.seatunnel.core.starter.seatunnel.SeaTunnelServer";
/// With `--master local`, the engine runs inside it.
const CLIENT: &str = "org.apache.seatunnel.core.starter.seatunnel.SeaTunnelClient";
const MODE_FLAGS: [&str; 4] = ["-m", "--master", "-e", "--deploy-mode"];
const ATTACH_OFF: &str = "-XX:+DisableAttachMechanism";
const OPTION_VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];

pub struct Target {
    /// It holds its directory in `/proc` open, so it never reads of a later process with the same id.
    pub(super) process: Process,
    arguments: Vec<String>,
}

impl Target {
    /// The one with this id, or else the only one.
    pub fn find(pid: Option<i32>) -> Result<Self> {
        let target = match pid {
            Some(pid) => {
                let process = Process::new(pid)
                    .ok()
                    .with_context(|| format!("there is no process {pid}"))?;
                Self::of(process).with_context(|| {
                    format!("process {pid} is not a SeaTunnel server, nor a client with --master local, so it is left alone")
                })?
            }
            None => Self::the_only_one()?,
        };
        target.check()?;
        Ok(target)
    }

    fn the_only_one() -> Result<Self> {
        let processes = procfs::process::all_processes().context("cannot list the processes")?;
        let mut all = Vec::from_iter(processes.flatten().filter_map(Self::of));
        let list = Vec::from_iter(all.iter().map(|target| format!("  --pid {target}"))).join("\n");
        match all.pop() {
            Some(only) if all.is_empty() => Ok(only),
            Some(_) => bail!(
                "SeaTunnel runs in several processes; choose the worker that runs the job:\n{list}"
            ),
            None => bail!(
                "no SeaTunnel server runs here; run this on the worker's machine, and inside its container if it has one"
            ),
        }
    }

    fn of(process: Process) -> Option<Self> {
        let arguments = process.cmdline().ok()?;
        let main = arguments
            .iter()
            .position(|word| word == SERVER || word == CLIENT)?;
        let words = Vec::from_iter(
            arguments[main..]
                .iter()
                .flat_map(|word| word.splitn(2, '=')),
        );
        let is_local =
            |pair: &[&str]| MODE_FLAGS.contains(&pair[0]) && pair[1].eq_ignore_ascii_case("local");
        let has_engine = arguments[main] == SERVER || words.windows(2).any(is_local);
        // A wrapper such as sudo or timeout has the same words, and so has a search for them.
        let is_java = process.stat().ok()?.comm == "java";
        let is_whole_process = process.status().ok()?.tgid == process.pid;
        (has_engine && is_java && is_whole_process).then_some(Self { process, arguments })
    }

    pub fn pid(&self) -> i32 {
        self.process.pid
    }

    fn check(&self) -> Result<()> {
        let pid = self.pid();
        let status = self.process.status()?;
        // JDK 8 answers nobody else, not even root.
        ensure!(
            status.euid == rustix::process::geteuid().as_raw(),
            "process {pid} is another user's; run it as that user: sudo -u '#{}' staintrace record --pid {pid}",
            status.euid
        );
        let namespace = |process: &str| {
            std::fs::metadata(format!("/proc/{process}/ns/pid"))
                .ok()
                .map(|link| link.ino())
        };
        ensure!(
            status.nspid.is_none_or(|ids| ids.len() < 2)
                || namespace(&pid.to_string()) == namespace("self"),
            "process {pid} runs in a container; copy staintrace into it and run it there, with docker exec or kubectl exec"
        );
        let maps = self
            .process
            .maps()
            .with_context(|| format!("cannot look into process {pid}, so it is left alone"))?;
        let has_library = |name: &str| {
            maps.iter().any(|map| matches!(&map.pathname, MMapPath::Path(path) if path.to_string_lossy().contains(name)))
        };
        ensure!(
            has_library("/libjvm.so") && !has_library("/libj9vm"),
            "process {pid} is not a HotSpot JVM, so it is left alone; the agent can sample it from its next start"
        );
        let environment = self.process.environ().unwrap_or_default();
        let options = OPTION_VARIABLES
            .iter()
            .filter_map(|name| environment.get(std::ffi::OsStr::new(name))?.to_str());
        ensure!(
            !options
                .chain(self.arguments.iter().map(String::as_str))
                .any(|words| words.contains(ATTACH_OFF)),
            self.attach_is_off()
        );
        ensure!(
            !status.state.starts_with(['T', 't']),
            "process {pid} is stopped, so it cannot answer; kill -CONT {pid} lets it go on"
        );
        Ok(())
    }

    pub(super) fn attach_is_off(&self) -> String {
        format!(
            "process {0} does not let tools attach, as with {ATTACH_OFF}. Each kill -3 {0} prints a dump to its standard output, \
             unless it runs with -Xrs; cut those out, and give them to staintrace report",
            self.pid()
        )
    }
}

/// Its id, and what tells it from the others.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let after = |flags: &[&str]| {
            self.arguments
                .windows(2)
                .rfind(|pair| flags.contains(&&*pair[0]))
                .map(|pair| &*pair[1])
        };
        let what = match self.arguments.iter().any(|word| word == SERVER) {
            true => after(&["-r", "--role"]).unwrap_or("server"),
            false => "local job",
        };
        let folder = self
            .process
            .cwd()
            .map(|folder| format!(" in {}", folder.display()))
            .unwrap_or_default();
        write!(
            f,
            "{} ({})",
            self.pid(),
            text::printable(&secrets::mask(&format!("{what}{folder}")))
        )
    }
}
