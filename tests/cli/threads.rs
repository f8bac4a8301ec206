//! Thread dumps and the agent's samples. The dumps that are built here are simulated.

use serde_json::Value;

use crate::support::*;

const TASK: &str = "org.apache.seatunnel.engine.server.task";
const SOCKET: &str = "java.net.SocketInputStream.socketRead0";

/// Its state, and its frames from the innermost.
type Stack = (&'static str, Vec<String>);

fn in_source(state: &'static str, inner: &[&str]) -> Stack {
    let outer = [
        "flow.SourceFlowLifeCycle.collect",
        "SourceSeaTunnelTask.collect",
    ]
    .map(|frame| format!("{TASK}.{frame}"));
    (
        state,
        inner
            .iter()
            .map(|frame| frame.to_string())
            .chain(outer)
            .collect(),
    )
}

fn querying() -> Stack {
    let reader = "org.apache.seatunnel.connectors.seatunnel.jdbc.internal.JdbcInputFormat.open";
    in_source(
        "RUNNABLE",
        &[
            SOCKET,
            "com.mysql.cj.jdbc.ClientPreparedStatement.executeQuery",
            reader,
        ],
    )
}

fn transforming(class: &str) -> Stack {
    let flow = format!("{TASK}.flow.TransformFlowLifeCycle.received");
    in_source(
        "RUNNABLE",
        &["java.util.HashMap.get", &format!("{class}.map"), &flow],
    )
}

/// With one lane for each of `tasks`: its job, its stack, and its CPU time in milliseconds, if the JDK has that.
fn dump(second: u64, tasks: &[(u64, Stack, Option<u64>)]) -> String {
    let time = jiff::Timestamp::from_second(1_800_000_000 + second as i64).unwrap();
    let mut text = format!(
        "{}\nFull thread dump OpenJDK 64-Bit Server VM (25.412-b08 mixed mode):\n\n",
        time.strftime("%F %T")
    );
    for (lane, (job, (state, frames), cpu_ms)) in tasks.iter().enumerate() {
        let cpu = cpu_ms
            .map(|ms| format!(" cpu={ms}.00ms"))
            .unwrap_or_default();
        text += &format!(
            "\"BlockingWorker-TaskGroupLocation{{jobId={job}, pipelineId=1, taskGroupId=3000{lane}}}\" #9{lane} prio=5{cpu} tid=0x7{lane} nid=0x1{lane} runnable\n   java.lang.Thread.State: {state}\n"
        );
        text.extend(
            frames
                .iter()
                .map(|frame| format!("\tat {frame}(Unknown Source)\n")),
        );
        text += "\n";
    }
    text + "\"VM Thread\" os_prio=0 tid=0x01 nid=0x2 runnable\n\n"
}

fn dumps(
    seconds: std::ops::Range<u64>,
    tasks: impl Fn(u64) -> Vec<(u64, Stack, Option<u64>)>,
) -> String {
    seconds.map(|second| dump(second, &tasks(second))).collect()
}

fn jobs_in(text: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("threads.txt", text);
    sandbox.json(&["threads.txt", "--strict"])["jobs"].take()
}

fn text_of(job: &Value) -> &str {
    job["verdict"]["text"].as_str().unwrap()
}

#[test]
fn one_dump_gives_a_stack_and_no_shares() {
    let job = &jobs_in(&dump(0, &[(7, querying(), Some(5))]))[0];
    assert_has(
        text_of(job),
        &["the source waits for MySQL to answer executeQuery"],
    );
    assert!(!text_of(job).contains('%'), "{}", text_of(job));
    assert_eq!(
        (&job["calls"][0]["share"], list(&job["time"]).len()),
        (&Value::Null, 0)
    );
    assert_eq!(
        (&job["state"], &job["throughput"]["limit"]),
        (&Value::Null, &Value::Null)
    );
}

#[test]
fn only_cpu_times_tell_one_long_call_from_many_short_ones() {
    let state_with = |cpu_ms: fn(u64) -> Option<u64>| {
        let job = jobs_in(&dumps(0..20, |second| {
            vec![(7, querying(), cpu_ms(second))]
        }))[0]
            .take();
        assert_eq!(job["throughput"]["limit"], "source");
        job["state"].clone()
    };
    assert_eq!(state_with(|_| Some(5)), "stuck");
    assert_eq!(state_with(Some), "moving");
    assert_eq!(state_with(|_| None), Value::Null);
    // Batches of 12 s, the last of which has not ended yet.
    let batches = dumps(0..36, |second| vec![(7, querying(), Some(second / 12))]);
    assert_ne!(jobs_in(&batches)[0]["state"], "stuck");
}

#[test]
fn jobs_on_one_server_are_kept_apart_and_a_transform_is_named() {
    let lookup = transforming("com.example.LookupTransform");
    let jobs = jobs_in(&dumps(0..12, |second| {
        vec![
            (7, querying(), Some(second)),
            (8, lookup.clone(), Some(second)),
        ]
    }));
    let job = |id: &str| list(&jobs).iter().find(|job| job["id"] == id).unwrap();
    assert_eq!(job("7")["throughput"]["limit"], "source");
    assert_eq!(job("8")["calls"][0]["transform"], "Lookup");
    assert_has(
        text_of(job("8")),
        &["limited by the transform Lookup", "One other job shares"],
    );
}

#[test]
fn a_job_that_leaves_the_dumps_and_comes_back_was_restarted() {
    let job = &jobs_in(&dumps(0..20, |second| {
        Vec::from_iter((second / 5 != 1).then(|| (7, querying(), Some(second))))
    }))[0];
    assert_eq!(job["samples"]["restarts"], 1);
    assert_has(text_of(job), &["has failed and been restarted"]);
}

#[test]
fn a_source_that_spins_before_a_full_disruptor_is_stuck() {
    let producer = format!("{TASK}.group.queue.disruptor.RecordEventProducer.onData");
    let spinning = in_source(
        "RUNNABLE",
        &["com.lmax.disruptor.RingBuffer.next", &producer],
    );
    let job = &jobs_in(&dumps(0..15, |second| {
        vec![(7, spinning.clone(), Some(800 * second))]
    }))[0];
    assert_has(
        text_of(job),
        &["Stuck since", "the sink takes no rows from its full queue"],
    );
}

#[test]
fn a_few_dumps_of_a_thread_at_rest_are_neither_moving_nor_tuned() {
    let job = &jobs_in(&dumps(0..3, |_| vec![(7, querying(), Some(5))]))[0];
    assert_eq!(
        (&job["state"], &job["advice"][0]["key"]),
        (&Value::Null, &Value::Null)
    );
}

#[test]
fn a_stack_that_is_not_known_is_unseen_and_names_no_limit() {
    let unknown = (
        "RUNNABLE",
        vec!["org.apache.seatunnel.engine.server.Future.work".to_owned()],
    );
    let job = &jobs_in(&dumps(0..12, |second| {
        vec![(7, unknown.clone(), Some(second))]
    }))[0];
    assert_eq!(
        (&job["time"][0]["use"], &job["throughput"]["limit"]),
        (&"unseen".into(), &Value::Null)
    );
}

#[test]
fn a_long_series_gives_the_same_in_any_files() {
    let tasks = |second| {
        vec![(
            7,
            if second % 4 == 0 {
                querying()
            } else {
                transforming("a.Slow")
            },
            Some(second),
        )]
    };
    let sandbox = Sandbox::new();
    sandbox.write("whole.txt", dumps(0..9_000, tasks));
    for (name, seconds) in [("a", 5_000..9_000), ("b", 0..300), ("c", 300..5_000)] {
        sandbox.write(&format!("parts/{name}.txt"), dumps(seconds, tasks));
    }
    let job = sandbox.json(&["whole.txt"])["jobs"][0].take();
    assert_eq!(job, sandbox.json(&["parts"])["jobs"][0]);
    assert_eq!(job["samples"]["workers"][0]["samples"], 9_000);
    assert!(
        (job["calls"][0]["share"].as_f64().unwrap() - 0.75).abs() < 0.05,
        "{}",
        job["calls"]
    );
}

#[test]
fn a_dump_that_is_cut_off_is_named_and_the_others_count() {
    let sandbox = Sandbox::new();
    let whole = dumps(0..20, |_| vec![(7, querying(), Some(5))]);
    sandbox.write(
        "threads.txt",
        whole.replace('\n', "\r\n") + &dump(20, &[(7, querying(), Some(5))])[..250],
    );
    let outcome = sandbox.run(&["report", "threads.txt"]).ok();
    assert_has(&outcome.stdout, &["Stuck since"]);
    assert_has(
        &outcome.stderr,
        &[&format!(
            "threads.txt:{}: the dump that starts here is cut off",
            whole.lines().count() + 2
        )],
    );
}

#[test]
fn dumps_of_no_job_or_of_another_say_so() {
    let sandbox = Sandbox::new();
    sandbox.write("idle.txt", dump(0, &[]));
    sandbox
        .run(&["report", "idle.txt"])
        .refused(&["show no task of a SeaTunnel job"]);
    sandbox.write("other.txt", dump(0, &[(7, querying(), None)]));
    let outcome = sandbox
        .run(&["report", "other.txt", &testdata("field/held-lock/traces")])
        .ok();
    assert_has(&outcome.stderr, &["only other jobs (7)"]);
}

#[test]
fn dumps_in_another_zone_still_meet_the_traces() {
    let sandbox = Sandbox::new();
    let job = testdata("field/checkpoint-xa");
    let dumps =
        zstd::decode_all(&std::fs::read(format!("{job}/threads.txt.zst")).unwrap()[..]).unwrap();
    sandbox.write(
        "threads.txt",
        String::from_utf8(dumps)
            .unwrap()
            .replace("2027-01-02 13:", "2027-01-02 21:"),
    );
    let of =
        |dumps: &str| sandbox.json(&[dumps, &format!("{job}/traces")])["jobs"][0]["time"].take();
    assert_eq!(of("threads.txt"), of(&format!("{job}/threads.txt.zst")));
}

#[test]
fn frames_stay_text_on_the_page_and_in_folded_stacks() {
    let sandbox = Sandbox::new();
    let hostile = transforming("a.<img src=x>;\u{1b}[2J");
    sandbox.write(
        "threads.txt",
        dumps(0..12, |second| vec![(7, hostile.clone(), Some(second))]),
    );
    assert!(
        !sandbox
            .run(&["report", "threads.txt"])
            .ok()
            .stdout
            .contains('\u{1b}')
    );
    let page = sandbox.read("trace-report.html");
    assert!(page.contains("class=\"flame ") && !page.contains("<img src=x>"));
    let folded = sandbox
        .run(&["export", "threads.txt", "--format", "folded"])
        .ok()
        .stdout;
    assert!(
        folded.starts_with("job 7;transform;") && folded.ends_with(";java.util.HashMap.get 12\n"),
        "{folded}"
    );
    assert_eq!(folded.split(';').count(), 7);
}

#[test]
fn each_jdks_own_dumps_are_read() {
    for (file, state) in [
        ("8-jstack", Value::Null),
        ("8-record", "stuck".into()),
        ("11-jcmd", "stuck".into()),
        ("25-jstack", "stuck".into()),
    ] {
        let job = Sandbox::new().json(&[
            &testdata(&format!("threads/jdk-{file}.txt.zst")),
            "--strict",
        ])["jobs"][0]
            .take();
        assert_eq!(
            (&job["state"], &job["throughput"]["limit"]),
            (&state, &"sink".into()),
            "{file}"
        );
        assert_has(
            text_of(&job),
            &["waits for PostgreSQL to answer executeBatch"],
        );
    }
}

#[test]
fn the_agents_samples_tell_a_backlog_from_a_trickle() {
    let job = |name: &str| {
        Sandbox::new().json(&[&testdata(&format!("threads/{name}")), "--strict"])["jobs"][0].take()
    };
    let (backlog, trickle) = (job("kafka-backlog"), job("kafka-trickle"));
    assert_eq!(
        (&backlog["keeps_up"], &trickle["keeps_up"]),
        (&false.into(), &true.into())
    );
    assert_eq!(backlog["calls"][0]["use"], "read");
    assert_eq!(trickle["advice"][0]["key"], Value::Null);
}

#[test]
fn a_lag_that_grows_is_missing_or_is_stale_does_not_keep_up() {
    let packed = std::fs::read(testdata("threads/kafka-backlog/threads.samples.gz")).unwrap();
    let text = std::io::read_to_string(flate2::read::MultiGzDecoder::new(&packed[..])).unwrap();
    let keeps_up = |change: &dyn Fn(u64, &mut Value)| {
        let mut lines: Vec<Value> = text
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
        let samples = lines
            .iter_mut()
            .flat_map(|line| line["samples"].as_array_mut().unwrap());
        samples
            .rev()
            .zip(0..)
            .for_each(|(sample, age)| change(age, sample));
        jobs_in(&json_lines(&lines))[0]["keeps_up"].take()
    };
    assert_eq!(keeps_up(&|_, sample| sample["lag"] = 3_000.into()), true);
    assert_eq!(
        keeps_up(&|age, sample| sample["lag"] = (3_000 - 100 * age).into()),
        false
    );
    assert_eq!(
        keeps_up(&|age, sample| sample["lag"] = (age > 0).then_some(0).into()),
        Value::Null
    );
    let threads_gone_long_ago = |age: u64, sample: &mut Value| {
        sample["lag"] = 0.into();
        if age == 0 {
            sample["threads"] = Value::Array(Vec::new());
            sample["time_ms"] = (sample["time_ms"].as_u64().unwrap() + 600_000).into();
        }
    };
    assert_eq!(keeps_up(&threads_gone_long_ago), Value::Null);
}

#[test]
fn a_job_that_left_no_trace_is_reported_beside_others_and_fails_a_check() {
    let (never, other) = (
        testdata("threads/no-first-row"),
        testdata("agent/slow-table"),
    );
    let jobs = Sandbox::new().json(&[&never, &other])["jobs"].take();
    assert_eq!(
        Vec::from_iter(list(&jobs).iter().map(|job| job["state"].as_str())),
        [None, Some("never_started")]
    );
    assert_eq!(
        Sandbox::new().check(&[&never, "--min", "rows_per_s=1"]).0,
        1
    );
}

#[test]
fn what_the_agent_could_not_do_is_in_the_report() {
    let sandbox = Sandbox::new();
    let line = r#"{"staintrace_samples":1,"job":"7","jvm":"a","cores":2,"most_heap_bytes":9,"restarts":0,"tasks":[],"problems":["a sink is not traced"],"states":[[1800000000000,"STARTED"]],"checkpoints":[],"texts":[],"stacks":[],"samples":[]}"#;
    sandbox.write(
        "threads.samples",
        format!(
            "{line}\n{}\n",
            line.replace("\"stacks\":[]", "\"stacks\":[[5]]")
        ),
    );
    let outcome = sandbox.run(&["report", "threads.samples"]).ok();
    assert_has(&outcome.stdout, &["a sink is not traced"]);
    assert_has(
        &outcome.stderr,
        &["threads.samples:2: these samples are damaged"],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn record_leaves_a_process_alone_that_only_looks_like_the_server() {
    let sandbox = Sandbox::new();
    std::fs::copy("/bin/sh", sandbox.path("java")).unwrap();
    let arguments = [
        "-c",
        "read line",
        "org.apache.seatunnel.core.starter.seatunnel.SeaTunnelServer",
    ];
    for (program, reason) in [
        ("/bin/sh".into(), "is not a SeaTunnel server"),
        (sandbox.path("java"), "is not a HotSpot JVM"),
    ] {
        let mut command = std::process::Command::new(&program);
        command.args(arguments).stdin(std::process::Stdio::piped());
        // Another test's child may hold the new copy open for a moment.
        let mut process = (0..1_000).find_map(|_| command.spawn().ok()).unwrap();
        sandbox
            .run(&["record", "--pid", &process.id().to_string()])
            .refused(&[reason]);
        assert!(process.try_wait().unwrap().is_none());
        process.wait().unwrap();
    }
    assert_eq!(sandbox.names(), ["java"]);
}
