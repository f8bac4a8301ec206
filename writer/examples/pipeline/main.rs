//! Runs a real threaded job for a few seconds and traces it. The flags plant a cause for the analyzer to find.

mod job;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let options = job::Options::parse();
    match job::run(&options) {
        Ok(counters) => {
            let directory = options.directory.display();
            println!(
                "Wrote {} traces. Next: staintrace report {directory}",
                counters.sinks[0].written
            );
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
