//! The dimensions of a client's log and of thread dumps.

use serde_json::Value;

use super::{Dimension, Lines, timestamp};

pub const DIMENSIONS: &[Dimension] = &[
    Dimension::beside_traces("log-tables", 20_000, |tables| {
        Box::new((0..tables).map(table))
    }),
    Dimension::beside_traces("dumps", 200, |count| dumps(count, 8, 20)),
    Dimension::beside_traces("threads-in-a-dump", 100, |lanes| dumps(20, lanes, 20)),
    Dimension::beside_traces("frames-in-a-stack", 100, |frames| dumps(20, 8, frames)),
];

fn local_time(seconds: u64) -> String {
    timestamp(1_000 * seconds)
        .replace('T', " ")
        .replace('Z', "")
}

fn table(number: u64) -> Value {
    let (time, rule) = (local_time(10 * number), "*".repeat(47));
    let (written, title) = (9_000 * number, "Job Progress Information");
    Value::String(format!(
        "{time},000 INFO  [o.a.s.e.c.j.JobMetricsRunner  ] [job-metrics-runner-7] - \n{rule}\n           {title}\n{rule}\n\
         Job Id                    :                   7\nRead Count So Far         : {:>19}\nWrite Count So Far        : {written:>19}\n\
         Average Read Count        :               900/s\nAverage Write Count       :               900/s\n\
         Last Statistic Time       : {}\nCurrent Statistic Time    : {time}\n{rule}\n",
        written + 2_050,
        local_time(10 * number.saturating_sub(1)),
    ))
}

fn dumps(count: u64, lanes: u64, frames: u64) -> Lines {
    let thread = move |dump: u64, lane: u64| {
        let driver = (0..frames).map(|frame| {
            format!(
                "\tat org.example.driver.Layer{frame}.call{}(Layer.java:1)\n",
                (dump + lane + frame) % 3
            )
        });
        format!(
            "\"BlockingWorker-TaskGroupLocation{{jobId=7, pipelineId=1, taskGroupId={}}}\" #{lane} prio=5 os_prio=0 cpu={}.00ms elapsed={dump}.00s tid=0x{lane:x} nid=0x{lane:x} runnable  [0x0]\n   \
             java.lang.Thread.State: RUNNABLE\n\tat sun.nio.ch.Net.poll(Native Method)\n{}\
             \tat org.apache.seatunnel.connectors.seatunnel.jdbc.source.JdbcSourceReader.pollNext(JdbcSourceReader.java:69)\n\
             \tat org.apache.seatunnel.engine.server.task.flow.SourceFlowLifeCycle.collect(SourceFlowLifeCycle.java:159)\n\
             \tat org.apache.seatunnel.engine.server.task.SourceSeaTunnelTask.call(SourceSeaTunnelTask.java:132)\n\n",
            30_000 + lane,
            10 * dump,
            String::from_iter(driver),
        )
    };
    Box::new((0..count).map(move |dump| {
        let threads = String::from_iter((0..lanes).map(|lane| thread(dump, lane)));
        Value::String(format!("{}\nFull thread dump OpenJDK 64-Bit Server VM (17.0.15+6 mixed mode):\n\n{threads}JNI global refs: 1, weak refs: 0\n", local_time(dump)))
    }))
}
