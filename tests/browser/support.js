// Makes reports from simulated records, and opens them in Chromium, or in Firefox where BROWSER says so.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

const BINARY = process.env.STAINTRACE ?? fileURLToPath(new URL("../../target/debug/staintrace", import.meta.url));
const START_MS = Date.UTC(2026, 2, 2, 8);
const scratch = mkdtempSync(join(tmpdir(), "staintrace-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

export const IS_FIREFOX = process.env.BROWSER === "firefox";

function installed(variable, names) {
  const onPath = process.env.PATH.split(delimiter).flatMap((directory) => names.map((name) => join(directory, name)));
  const path = process.env[variable] ?? onPath.find(existsSync);
  assert.ok(path, `no ${names[0]} on PATH; set ${variable} to its path`);
  return path;
}

export function launch() {
  // Playwright drives a Firefox that is not its own build through WebDriver BiDi.
  if (IS_FIREFOX) return firefox.launch({ channel: "moz-firefox", executablePath: installed("FIREFOX", ["firefox-esr", "firefox"]) });
  const executablePath = installed("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
  return chromium.launch({ executablePath, args: ["--disable-quic", "--disable-background-networking"] });
}

/** `ms` are the times in transform, queue and sink. `extra` is the name of one more stamp. */
export function line({ id, atMs = 0, ms, job = "orders", table = "shop.orders", lane = 0, extra }) {
  const [source, sink] = [0, 1].map((index) => 1e12 + (lane + 2) * 1e8 + index * 1e4 + lane);
  const attribute = (key, value) => ({ key: `seatunnel.${key}`, value: { stringValue: String(value) } });
  const stamps = [["SOURCE_EMIT", source, 0], ["TRANSFORM_IN", source, 0], ["TRANSFORM_OUT", source, ms[0]], ["QUEUE_IN", source, 0]];
  stamps.push(["QUEUE_OUT", sink, ms[1]], ...(extra ? [[extra, sink, 7]] : []), ["SINK_WRITE_DONE", sink, ms[2]]);
  let time = START_MS + atMs;
  const events = stamps.map(([name, task, gap]) => ({ name, timeUnixNano: `${(time += gap)}000000`, attributes: [attribute("task_id", task)] }));
  const span = { traceId: id.toString(16).padStart(32, "0"), attributes: [attribute("table_id", table), attribute("sink_task_id", sink)], events };
  return JSON.stringify({ resourceSpans: [{ resource: { attributes: [attribute("job_id", job)] }, scopeSpans: [{ spans: [span] }] }] });
}

/** Evenly spread numbers from 0 to 1 that are the same in every run. */
export const noise = (index, salt = 0) => Math.abs((Math.sin(index * 12.9898 + salt * 78.233) * 43758.5453) % 1);

/** Ten minutes of a job. With `incident`, its sink is slow from 08:04 to 08:05. */
export function jobLines({ count, job = "orders", tables = 3, lanes = 2, incident = false, firstId = 1 }) {
  return Array.from({ length: count }, (_, index) => {
    const atMs = Math.round((index * 600_000) / count);
    const isSlow = incident && atMs >= 240_000 && atMs < 300_000;
    const ms = [noise(index, 1) * 1.4, isSlow ? (atMs - 240_000) / 12 : noise(index, 2) ** 4 * 3, (1 + noise(index, 3) * 2) * (isSlow ? 20 : 1)];
    const table = `shop.t${index % tables}`;
    const lane = Math.floor(noise(index, 4) * lanes);
    return line({ id: firstId + index, atMs, job, table, lane, ms: ms.map(Math.round) });
  });
}

/** A query that is restarted after batch 20, and is slow in batch 7. */
export function batchLines({ count, name = "orders" }) {
  return Array.from({ length: count }, (_, batchId) => {
    const addBatch = Math.round(300 + 60 * noise(batchId)) + (batchId === 7 ? 4_000 : 0);
    const counts = { numRowsTotal: 900 * batchId, numRowsUpdated: 900, numRowsRemoved: 0, memoryUsedBytes: 81_234_567 };
    const times = { allUpdatesTimeMs: 90, allRemovalsTimeMs: 5, commitTimeMs: 70, numShufflePartitions: 4, numStateStoreInstances: 4 };
    return JSON.stringify({
      ...{ id: "q", runId: batchId > 20 ? "b" : "a", name, batchId, timestamp: new Date(START_MS + batchId * 5_000) },
      ...{ numInputRows: 900, inputRowsPerSecond: 180, processedRowsPerSecond: 9e5 / addBatch },
      durationMs: { latestOffset: 40, queryPlanning: 50, addBatch, triggerExecution: addBatch + 95 },
      stateOperators: [{ operatorName: name, ...counts, ...times }],
    });
  });
}

/** An event log's start, batches and end, for a query that dies of `error`. */
export function failedQueryLines({ count, name, error }) {
  const event = (type, fields) => JSON.stringify({ Event: `org.apache.spark.sql.streaming.StreamingQueryListener$${type}`, ...fields });
  const ids = { id: `id-${name}`, runId: `run-${name}` };
  const batches = batchLines({ count, name }).map((json) => event("QueryProgressEvent", { progress: { ...JSON.parse(json), ...ids } }));
  return [event("QueryStartedEvent", { ...ids, name, timestamp: new Date(START_MS) }), ...batches, event("QueryTerminatedEvent", { ...ids, exception: error })];
}

/** A root, a child, and a grandchild that has an event and fails. */
export function traceLine({ id, name = "query" }) {
  const time = (ms) => `${START_MS + id * 100 + ms}000000`;
  const span = (spanId, spanName, from, to) => ({
    ...{ traceId: id.toString(16), spanId: String(spanId), parentSpanId: String(spanId - 1), name: spanName },
    ...{ startTimeUnixNano: time(from), endTimeUnixNano: time(to) },
  });
  const failing = { ...span(3, name, 5, 20 + id), status: { code: 2, message: name }, events: [{ name: "retry", timeUnixNano: time(9) }] };
  return JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans: [span(1, "GET /", 0, 30 + id), span(2, "load", 2, 25 + id), failing] }] }] });
}

/** A run that reads some datasets and writes one. */
export function runLines({ id, job = `make_${id}`, inputs, output, end = "COMPLETE", sql }) {
  const dataset = (name) => ({ namespace: "db", name, facets: { schema: { fields: [{ name: "id" }, { name: `of_${name}` }] } } });
  const own = { run: { runId: `run-${id}` }, job: { namespace: "etl", name: job, facets: sql && { sql: { query: sql } } }, inputs: inputs.map(dataset), outputs: [dataset(output)] };
  return ["START", end].map((eventType, step) => JSON.stringify({ eventType, eventTime: new Date(START_MS + id * (1_000 + step)), ...own }));
}

/** The address of the report on these lines. */
export function report(lines, ...flags) {
  const directory = mkdtempSync(join(scratch, "report-"));
  writeFileSync(join(directory, "my traces.jsonl"), `${lines.join("\n")}\n`);
  execFileSync(BINARY, ["report", "my traces.jsonl", "-o", "report.html", ...flags], { cwd: directory, stdio: "pipe" });
  assert.ok(statSync(join(directory, "report.html")).size <= 2_000_000);
  return pathToFileURL(join(directory, "report.html")).href;
}

export const testdata = (path) => fileURLToPath(new URL(`../../testdata/${path}`, import.meta.url));

/** A file of these lines. */
export function inputFile(lines) {
  const path = join(mkdtempSync(join(scratch, "input-")), "input.jsonl");
  writeFileSync(path, `${lines.join("\n")}\n`);
  return path;
}

/** The address of the report on a file or a directory. */
export function reportOn(input, ...flags) {
  const output = join(mkdtempSync(join(scratch, "report-")), "report.html");
  execFileSync(BINARY, ["report", input, "-o", output, ...flags], { stdio: "pipe" });
  return pathToFileURL(output).href;
}

/** Runs the analyzer, and gives what it prints. */
export const staintrace = (...words) => execFileSync(BINARY, words, { stdio: "pipe", encoding: "utf8" });

export const newFolder = () => mkdtempSync(join(scratch, "folder-"));

/** The records that `export --format jsonl` writes. */
export function exported(input) {
  const text = execFileSync(BINARY, ["export", input, "--format", "jsonl"], { stdio: "pipe", encoding: "utf8", maxBuffer: Infinity });
  return text.trim().split("\n").map((json) => JSON.parse(json));
}

/** The address of the report on a real SeaTunnel job: on its traces and its client's log, or on the log alone. */
export function engineReport(job, { hasTraces = true, flags = [] } = {}) {
  const traces = hasTraces ? [testdata(`engine/${job}/traces.jsonl.gz`)] : [];
  const output = join(mkdtempSync(join(scratch, "report-")), "report.html");
  execFileSync(BINARY, ["report", ...traces, testdata(`engine/${job}/client.log`), "-o", output, ...flags], { stdio: "pipe" });
  return pathToFileURL(output).href;
}

/** Runs `use` on the page, and fails on any error, dialog or request. */
export async function withPage(browser, url, options, use) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  const page = await context.newPage();
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  page.on("request", (request) => request.url().startsWith(url.split("#")[0]) || faults.push(request.url()));
  try {
    await page.goto(url);
    await use(page, faults);
    assert.deepEqual(faults, []);
  } finally {
    await context.close();
  }
}

export const expectText = (page, selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor({ timeout: 10_000 });
export const expectMatches = (page, count) => expectText(page, "#matches", new RegExp(`^Matching: ${count}$`));
export const rowNames = (listing) => listing.locator("tbody tr:visible th a").allTextContents();
export const field = (page, name) => page.locator(`#filters [name=${name}]`);
