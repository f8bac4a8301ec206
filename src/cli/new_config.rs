//! `--write-config`

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use super::output::{Output, Outputs, Replaces};
use crate::kinds::{Dossier, apply_changes};
use crate::language::text;
use crate::report::{Change, Report};
use crate::scan::FileIdentity;

#[derive(Args)]
pub struct NewConfig {
    /// Write a copy of the job's config, with the first advice applied
    #[arg(long, value_name = "FILE")]
    write_config: Option<PathBuf>,

    /// For --write-config, where the advice is to split a query: a numeric column that is never NULL
    #[arg(long, value_name = "NAME", requires = "write_config")]
    partition_column: Option<String>,
}

impl NewConfig {
    pub fn prepare<const N: usize>(
        &self,
        others: &Outputs<N>,
        inputs: &[FileIdentity],
    ) -> Result<Option<Output>> {
        let Some(name) = &self.write_config else {
            return Ok(None);
        };
        let output = Output::prepare(name, inputs, Replaces::NoData)?;
        ensure!(
            !output.is_stdout(),
            "--write-config needs a file, since the config may hold passwords"
        );
        others.refuse_clash_with(&output)?;
        Ok(Some(output))
    }

    pub fn write(&self, output: &Output, report: &Report, dossier: &Dossier) -> Result<()> {
        let write = || {
            let mut with_config = report
                .jobs
                .iter()
                .filter_map(|job| Some((job, dossier.config_files.get(&job.id)?)));
            let (job, original) = match (with_config.next(), with_config.next()) {
                (Some(only), None) => only,
                (Some(_), Some(_)) => bail!("there are several jobs; choose one with --job"),
                (None, _) => bail!(
                    "the config's own file is needed, since a log's copy has no passwords; give it with --job-config"
                ),
            };
            let changes = self.completed(
                job.diagnosis
                    .advice
                    .first()
                    .map_or(&[], |advice| &advice.changes),
            )?;
            let name = text::path(&original.to_string_lossy());
            let metadata = original
                .metadata()
                .ok()
                .filter(|metadata| metadata.is_file());
            let metadata = metadata.with_context(|| format!("{name} is no plain file"))?;
            let ran = dossier
                .files_of(&job.id)
                .config
                .context("the job's config is not known")?;
            let chosen = changes
                .iter()
                .filter(|change| change.key == "partition_column");
            for column in chosen.filter_map(|change| change.value.as_str()) {
                ensure!(
                    ran.may_be_split_by(column),
                    "the sink keeps one row for each key, and lanes by a column that is no part of that key would change which; choose another --partition-column"
                );
            }
            let contents = apply_changes(&std::fs::read(original)?, &changes, ran).context(name)?;
            output.write(&contents)?.commit_as_private_as(&metadata)
        };
        write().with_context(|| format!("{} was not written", output.name.display()))
    }

    fn completed(&self, changes: &[Change]) -> Result<Vec<Change>> {
        ensure!(
            !changes.is_empty(),
            "the first advice changes nothing in the config"
        );
        let mut changes = changes.to_vec();
        for change in changes
            .iter_mut()
            .filter(|change| change.key == "partition_column")
        {
            match &self.partition_column {
                Some(column) => change.value = column.as_str().into(),
                None if change.value.is_null() => bail!(
                    "only you can choose partition_column; name a numeric column that is never NULL with --partition-column"
                ),
                None => {}
            }
        }
        Ok(changes)
    }
}
