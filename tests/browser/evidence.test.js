// Each claim has its chart, and leads to exactly its records.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import * as made from "./support.js";

const { batchLines, engineReport, expectMatches, expectText, field, jobLines, line, report, rowNames, runLines, withPage } = made;
const browser = await made.launch();
after(() => browser.close());

const on = (url, name, use) => test(name, () => withPage(browser, url, {}, use));
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const cell = (page, listing, heading) => page.locator(`${listing} tbody tr`).first().locator(`[data-label="${heading}"]`).innerText();

/** Every table waits alike, and the slow one least: only its own work gives it away. */
const behindOneQueue = (count, tables) =>
  many(count, (id) => {
    const isSlow = id % tables === 7 % tables;
    const ms = [0, (isSlow ? 300 : 900) + Math.round(made.noise(id) * 50), isSlow ? 193 : 1];
    return line({ id: id + 1, atMs: id * 20, table: `shop.t${id % tables}`, ms });
  });

on(report(behindOneQueue(900, 5)), "the slow table is first and marked, with its own work", async (page) => {
  assert.match(await page.locator(".exhibit").first().innerText(), /shop\.t2\s+193 ms\s+other tables\s+1 ms/);
  assert.equal((await rowNames(page.locator("#job-1-tables")))[0], "shop.t2");
  assert.deepEqual(await page.locator("#job-1-tables .badge").allTextContents(), ["culprit"]);
  assert.equal(await cell(page, "#job-1-tables", "Own work"), "193 ms");
});

on(engineReport("straggler"), "so is a slow task, with its rows a second", async (page) => {
  assert.equal((await rowNames(page.locator("#job-1-tasks")))[0], "lane 2's sink");
  const rates = await page.locator('#job-1-tasks [data-label="Rows/s"]').evaluateAll((cells) => cells.map((one) => Number(one.dataset.n)));
  assert.ok(rates.slice(1).every((rate) => rate > 2 * rates[0]) && rates[0] > 0, String(rates));
});

on(report(behindOneQueue(40_000, 2_000)), "one slow table of 2,000 is in the headline and the advice", async (page) => {
  assert.match(await page.locator("h1").innerText(), /shop\.t7 is 193 times slower/);
  assert.match(await page.locator(".next-step").innerText(), /table shop\.t7/);
});

for (const job of ["straggler", "locked-table", "skewed-splits", "slow-table-in-turn", "two-sinks", "one-lane-of-four"]) {
  on(engineReport(job), `a finding of a real job has a chart and records: ${job}`, async (page) => {
    const finding = page.locator(".findings li").first();
    assert.ok((await finding.locator(".exhibit .bar-cell").count()) >= 2);
    const marks = { "See the chart": "svg :is(.incident, .alert)", "See the table": ".culprit" };
    for (const link of await finding.getByRole("link", { name: /See the (chart|table)/ }).all()) {
      await link.click();
      assert.ok((await page.locator(`.targeted ${marks[await link.innerText()]}`).count()) > 0);
    }
    await finding.getByRole("link", { name: "See the records" }).click();
    await expectText(page, "#matches", /^Matching: [1-9]/);
  });
}

on(report(jobLines({ count: 1_800, incident: true })), "an incident leads to as many records as it counts", async (page) => {
  const count = (await page.locator(".findings p").first().innerText()).match(/(\d+) records/)[1];
  assert.equal(await page.locator(".exhibit .incident").count(), 1);
  await page.getByRole("link", { name: "See the records" }).click();
  await expectMatches(page, count);
});

on(report(batchLines({ count: 30 })), "a slow batch leads to that batch", async (page) => {
  await page.locator(".findings li").filter({ hasText: /batch 7/i }).getByRole("link", { name: "See the batches" }).click();
  await expectMatches(page, 1);
  await expectText(page, "#record-list", "orders #7");
});

const QUERIES = [...made.failedQueryLines({ count: 5, name: "doomed", error: "java.io.IOException: disk full" }), ...batchLines({ count: 30 })];
on(report(QUERIES), "a failed query is counted, quoted and found", async (page) => {
  assert.equal(await cell(page, "#overview-jobs", "Errors"), "1");
  assert.match(await page.locator("#failures").innerText(), /doomed[^]*disk full/);
  await page.locator("#overview-jobs").getByRole("searchbox").fill("failed");
  assert.deepEqual(await rowNames(page.locator("#overview-jobs")), ["doomed"]);
  await field(page, "keyword").fill("failed");
  await expectMatches(page, 1);
  await expectText(page, "#record .warning", "disk full");
});

const RUNS = many(12, (id) => runLines({ id: id + 1, job: id < 4 ? "broken" : "sound", inputs: [], output: "t", end: id < 4 ? "FAIL" : "COMPLETE" }));
on(report(RUNS.flat()), "the overview says that all runs of a job failed", async (page) => {
  assert.match(await page.locator(".current h1").innerText(), /^All 4 runs failed/);
  assert.match(await page.locator("#failures").innerText(), /broken All 4 runs failed/);
});

on(report(many(20, (id) => made.traceLine({ id: id + 1 }))), "keyword and time match one span, on a time axis", async (page) => {
  // "query" takes 15 ms more than the trace's number, and the root 30.
  await field(page, "keyword").fill("query");
  await field(page, "gap").fill("33");
  await expectMatches(page, 3);
  assert.match(await page.locator("#record .span.match").innerText(), /query/);
  assert.deepEqual(await page.locator("#record .axis span").allTextContents(), ["0 ms", "25 ms", "50 ms"]);
});

on(report(jobLines({ count: 1_200, incident: true })), "the tail is a time, and a count says what it counts", async (page) => {
  for (const tail of await page.locator('[data-label="Tail"]:visible').allInnerTexts()) assert.match(tail, /^(0|[+−][\d.]+ (µs|ms|s))$/);
  assert.match(await page.locator(".contrast figcaption").innerText(), /the \d+ records at or above p9\d\.$/);
});

const TWO_JOBS = report([...behindOneQueue(900, 5), ...jobLines({ count: 50, job: "other", tables: 5, firstId: 5_000 })]);

on(`${TWO_JOBS}#job-1`, "a finding's link names its job, and how many records it is about", async (page) => {
  const link = await page.locator(".view.current").getByRole("link", { name: "See the records" }).first().getAttribute("href");
  const keys = new URLSearchParams(link.split("?")[1]);
  assert.deepEqual(Object.fromEntries(keys), { table: "shop.t2", of: "180", job: "orders" });
});

on(`${made.reportOn(made.testdata("agent/slow-table"))}#records?record=52996390`, "the start of an id opens its record", (page) =>
  expectText(page, "#record", "52996390284db0e9"),
);
