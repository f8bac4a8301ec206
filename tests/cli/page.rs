//! The HTML report, as far as its text tells.

use staintrace_simulator::Job;

use crate::support::*;

#[test]
fn the_page_has_its_parts_and_refers_to_nothing_outside() {
    let sandbox = Sandbox::new();
    sandbox.add_job("in", &short_job("orders"));
    let slowest = sandbox.json(&["in", "-o", "r.html"])["slowest"][0].clone();
    let page = sandbox.read("r.html");
    assert_has(
        &page,
        &[
            "Latency by percentile",
            "Latency over time",
            "仓库.shipments",
            "Typical",
        ],
    );
    assert_has(
        &page,
        &[
            slowest["trace_id"].as_str().unwrap(),
            slowest["file"].as_str().unwrap(),
        ],
    );
    for outside in ["src=", "href=\"http", "url(", "@import"] {
        assert!(!page.contains(outside), "{outside}");
    }
}

#[test]
fn names_stay_text() {
    let sandbox = Sandbox::new();
    let hostile = "</script></title><img src=x onerror=alert(1)>'";
    let text = lines(&short_job(hostile), &[row(0, [MS; 3])]).replace("shop.orders", hostile);
    sandbox.write(
        "x.jsonl",
        text.replace(r#""QUEUE_IN""#, &format!("{hostile:?}"))
            .replace(r#":"2"}"#, r#":"250"}"#),
    );
    let page = sandbox.run(&["report", "x.jsonl", "-o", "-"]).ok().stdout;
    assert!(page.contains("onerror") && !page.contains("<img"));
}

#[test]
fn the_page_stays_under_2_mb() {
    let sandbox = Sandbox::new();
    let long = "<".repeat(10_000);
    let job_lines = |index: u64| {
        let job = Job {
            tables: 300,
            lanes: 30,
            duration_s: 2.0,
            seed: index,
            ..short_job(&format!("{index}{long}"))
        };
        let rows = if index < 2 { 250 } else { 3 };
        lines(&job, &job.simulate()[..rows])
    };
    let text: String = (0..400).map(job_lines).collect();
    sandbox.write("x.jsonl", text.replace("shop.", &long[..500]));
    let page = sandbox.run(&["report", "x.jsonl", "-o", "-"]).ok().stdout;
    assert!(page.len() <= 2_000_000);
}
