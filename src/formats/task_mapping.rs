//! A saved reply of the engine's `/hazelcast/rest/maps/trace/task-mapping/JOB`.

use std::collections::HashMap;

use serde::Deserialize;

use super::scalar::Scalar;
use crate::model::TaskId;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a task-mapping reply")]
struct Reply<'a> {
    #[serde(borrow)]
    job_id: Scalar<'a>,
    items: Vec<Item<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a task")]
struct Item<'a> {
    #[serde(borrow)]
    task_id: Scalar<'a>,
    worker: Option<String>,
}

/// The job, and the worker of each of its tasks.
pub fn read_task_mapping(json: &[u8]) -> Result<(String, HashMap<TaskId, String>), String> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let reply: Reply<'_> = serde_json::from_slice(json).map_err(|error| error.to_string())?;
    let job = reply
        .job_id
        .as_name()
        .ok_or_else(|| format!("jobId is {}", reply.job_id))?
        .into_owned();
    let workers = reply
        .items
        .into_iter()
        .filter_map(|Item { task_id, worker }| {
            let task = task_id
                .as_integer()
                .ok_or_else(|| format!("a taskId is {task_id}, not an integer"));
            worker.map(|worker| Ok((TaskId(task?), worker)))
        });
    Ok((job, workers.collect::<Result<_, String>>()?))
}
