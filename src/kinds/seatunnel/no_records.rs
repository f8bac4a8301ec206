//! What to say of an input that holds no rows.

use super::SeaTunnel;
use crate::ingest::reads::{Absence, Reads};

const SWITCHES: &str = "A SeaTunnel 2.3 release writes traces only with the agent: -javaagent:staintrace-agent.jar=dir=DIR. \
    The engine's own tracing has to be switched on twice: `stain-trace-enabled: true` and \
    `stain-trace-file-base-path` under `engine` in seatunnel.yaml, and `stain_trace { enabled = true }` in the job's \
    `env`. By default one row in 100,000 is sampled, so a short job also needs a smaller `sample_interval`.";

impl Reads for SeaTunnel {
    fn advise(&self, absence: Absence) -> Option<String> {
        match absence {
            Absence::NoFiles => Some(format!(
                "The engine writes to BASE/traces/JOB/DATE/.\n{SWITCHES}"
            )),
            Absence::EmptyFiles => {
                Some(format!("The engine flushes every 10 seconds.\n{SWITCHES}"))
            }
            Absence::OnlyOtherKinds => Some(SWITCHES.to_owned()),
            Absence::NoRecordInValues => None,
        }
    }
}
