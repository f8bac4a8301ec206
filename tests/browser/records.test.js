// Where the scripts have to agree with the command line: a record's JSON, and how a duration is written.
/* global RECORDS, recordJson, duration */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { batchLines, exported, inputFile, launch, line, report, reportOn, testdata, traceLine, withPage } from "./support.js";

const browser = await launch();
after(() => browser.close());

const ODD_NAME = `</script>\u202e\t${"long ".repeat(60)}`;

/** A span that starts before the root, one whose parent is missing, and more events than the page shows. */
function irregularTrace() {
  const trace = JSON.parse(traceLine({ id: 2, name: ODD_NAME }));
  const { spans } = trace.resourceSpans[0].scopeSpans[0];
  spans[1].startTimeUnixNano = String(BigInt(spans[0].startTimeUnixNano) - 1_234n);
  spans[2].events = Array.from({ length: 12 }, () => ({ ...spans[2].events[0], name: ODD_NAME }));
  spans.push({ ...spans[1], spanId: "f000000000000001", parentSpanId: "f000000000000002", status: { code: 2 } });
  return JSON.stringify(trace);
}

const INPUTS = {
  "SeaTunnel's rows": testdata("engine/straggler/traces.jsonl.gz"),
  "unusual rows": testdata("edge"),
  "Spark's batches": testdata("spark/events"),
  "OTLP traces": testdata("otlp"),
  "OpenLineage runs": testdata("openlineage"),
  "a row with odd names": inputFile([line({ id: 1, ms: [1, 2, 3], job: ODD_NAME, table: "", extra: "<odd\tstamp>" })]),
  "batches with odd names": inputFile(batchLines({ count: 3, name: ODD_NAME })),
  "an irregular trace": inputFile([irregularTrace()]),
};

const identity = (record) => [record.trace_id, record.file, record.line, record.task].join();

for (const [name, input] of Object.entries(INPUTS)) {
  // In Chinese, since the page then shows other names than the JSON has.
  test(`a download is the record's line in the export: ${name}`, () =>
    withPage(browser, reportOn(input, "--lang", "zh"), {}, async (page) => {
      const lines = new Map(exported(input).map((record) => [identity(record), record]));
      const download = page.waitForEvent("download");
      await page.locator(".record-head button").click();
      const downloaded = JSON.parse(readFileSync(await (await download).path(), "utf8"));
      const onPage = JSON.parse(await page.evaluate(() => JSON.stringify(RECORDS.map(recordJson))));
      for (const record of [downloaded, ...onPage]) assert.deepEqual(record, lines.get(identity(record)));
    }));
}

const ONE_ROW = [line({ id: 1, ms: [40, 12_345, 125_400] })];

test("a duration is written as on the terminal", () =>
  withPage(browser, report(ONE_ROW), {}, async (page) => {
    const cases = JSON.parse(readFileSync(testdata("durations.json"), "utf8"));
    assert.deepEqual(await page.evaluate((cases) => cases.map(([ns]) => [ns, duration(ns)]), cases), cases);
    assert.match(await page.locator(".waterfall").innerText(), /queue\s+12\.345 s\s+sink\s+2 min 5 s/);
  }));

test("a record's stages have Chinese names, and are found by either", () =>
  withPage(browser, `${report(ONE_ROW, "--lang", "zh")}#records?keyword=dispatch`, {}, async (page) => {
    assert.match(await page.locator(".waterfall").innerText(), /队列[^]*写入端[^]*另 3 项/);
    assert.match(await page.locator(".events .match").innerText(), /TRANSFORM_IN\s+分发/);
  }));
