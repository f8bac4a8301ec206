// The first screen of a real job, and that the page's parts agree.
/* global cellsOf, filtersOfRegion, matchingRecords, RECORDS, currentView */
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import * as made from "./support.js";

const { expectMatches, expectText, field, jobLines, line, report, reportOn, testdata, withPage } = made;
const browser = await made.launch();
after(() => browser.close());

const on = (url, name, use, options = {}) => test(name, () => withPage(browser, url, options, use));
const JOBS = readdirSync(testdata("field")).filter((name) => name !== "truth.json");
const PAGES = Object.fromEntries(JOBS.map((job) => [job, reportOn(testdata(`field/${job}`))]));
const bottomOf = (page, selector) => page.locator(selector).evaluate((node) => node.getBoundingClientRect().bottom);

/** Those whose count is not that of their list. */
function cellsThatDisagree() {
  const frame = currentView().querySelector(".heatmap");
  if (!frame) return [];
  const cells = cellsOf(frame);
  const all = cells.counts.flatMap((_, column) => cells.rows.map((_, row) => filtersOfRegion(cells, { first: column, last: column, low: row, high: row })));
  const isWhole = RECORDS.length === Number(currentView().dataset.records);
  return all.filter((filters) => {
    const near = RECORDS.filter(({ startMs }) => startMs > filters.from - 1 && startMs < filters.to + 1);
    const listed = matchingRecords(near, new URLSearchParams(filters)).length;
    return isWhole ? listed !== filters.of : listed > filters.of;
  });
}

function stagesOfOneColour() {
  const rows = [...currentView().querySelectorAll("tr[class^=k] .swatch")];
  const colours = rows.map((swatch) => getComputedStyle(swatch).backgroundColor);
  return colours.filter((colour, index) => colours.indexOf(colour) !== index);
}

for (const job of JOBS) {
  on(PAGES[job], `the first screen has the story, and the parts agree: ${job}`, async (page) => {
    const bottoms = await Promise.all(["h1", ".next-step", ".story svg"].map((part) => bottomOf(page, part)));
    assert.ok(bottoms[0] < bottoms[1] && bottoms[1] < bottoms[2] && bottoms[2] < 650, String(bottoms));
    assert.deepEqual(await page.evaluate(cellsThatDisagree), []);
    assert.deepEqual(await page.evaluate(stagesOfOneColour), []);
    assert.doesNotMatch(await page.locator(".view").innerText(), /sink_write|source_read|flow_control|consumer \d|subtask/);

    const [, from, to] = (await page.locator(".verdict > .quiet").innerText()).match(/(\d+:\d+:\d+) – (\d+:\d+:\d+)/);
    const seconds = (await page.locator(".evidence").innerText()).match(/the files cover (\d+) s/)?.[1];
    const spanned = (Date.parse(`2000-01-01T${to}Z`) - Date.parse(`2000-01-01T${from}Z`)) / 1_000;
    assert.ok(seconds === undefined || Math.abs(spanned - seconds) <= 1, `${spanned} s against ${seconds}`);

    for (const link of await page.getByRole("link", { name: "See the chart" }).all()) {
      assert.ok((await page.locator(`${await link.getAttribute("href")} :is(.incident, .alert)`).count()) > 0);
    }
  }, { viewport: { width: 1366, height: 650 } });
}

on(PAGES["held-lock"], "a stretch shows its account, its calls and its records", async (page) => {
  const { x, y, width, height } = await page.locator(".story svg").boundingBox();
  await page.mouse.move(x + width * 0.6, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.8, y + height / 2);
  await page.mouse.up();
  await page.reload();
  await expectText(page, ".stretch", /· 0 rows\/s.*writing 100%.*executeBatch 100%/);
  assert.equal(await page.locator(".stretch a").count(), 0);

  await page.locator(".stretches").focus();
  for (const key of ["ArrowRight", "ArrowRight", "ArrowRight", "Shift+ArrowRight", "Enter"]) await page.keyboard.press(key);
  await expectText(page, ".stretch", /· [78],\d00? rows\/s|· [78],\d\d0 rows\/s/);
  await page.getByRole("link", { name: "See its records" }).click();
  await expectText(page, "#matches", /^Matching: [1-9]\d$/);
});

on(PAGES["fails-restores"], "an outage and its restart are marked", async (page) => {
  assert.deepEqual(await Promise.all([".incident", ".restart", ".use-down"].map((mark) => page.locator(`.story svg ${mark}`).count())), [1, 1, 1]);
});

on(PAGES["two-workers"], "a lane has one name, and the slow ones are marked", async (page) => {
  const [lane] = (await page.locator("h1").innerText()).match(/lane \d/);
  assert.deepEqual(await page.locator(".story text.alert").allTextContents(), ["lane 1", "lane 3", "lane 4", "lane 5"]);
  assert.ok((await page.locator("#job-1-tasks .culprit a").allTextContents()).includes(`${lane}'s sink`));
  assert.ok((await field(page, "task").locator("option").allTextContents()).includes(`${lane}'s sink`));
});

on(PAGES["default-fetch-far"], "one lane has the job's rate, and a row's time is in plain words", async (page) => {
  const [, rate] = (await page.locator("h1").innerText()).match(/at ([\d,]+) rows/);
  assert.deepEqual(await page.locator('[data-label="Rows/s"]').allInnerTexts(), [rate, rate]);
  assert.match(await page.locator(".waterfall").innerText(), /wait for its batch[^]*write of its whole batch[^]*\d shorter ones/);
  assert.deepEqual(await page.locator("#job-1-stages figcaption").allInnerTexts(), ["read", "wait for its batch", "write of its whole batch"]);
  await expectText(page, ".folded summary", "6 more stages, together under 1%");
});

test("a job is shown by its name", async () => {
  const config = join(made.newFolder(), "job.conf");
  writeFileSync(config, readFileSync(testdata("field/cpu-bound/job.conf"), "utf8").replace("env {", 'env {\n job.name = "nightly orders"'));
  await withPage(browser, reportOn(testdata("field/cpu-bound"), "--job-config", config), {}, async (page) => {
    assert.match(await page.locator(".verdict > .quiet").innerText(), /^Job nightly orders · \d{19} · /);
    assert.match(await page.title(), /^nightly orders/);
  });
});

on(`${report(jobLines({ count: 600 }))}#records?table=shop.t1`, "choosing the only job keeps the other filters", async (page) => {
  await field(page, "job").selectOption("orders");
  assert.equal(await field(page, "table").inputValue(), "shop.t1");
  await expectMatches(page, 200);
});

const long = (middle) => `${"a".repeat(60)}${middle}${"z".repeat(60)}`;
const NAMESAKES = Array.from({ length: 60 }, (_, id) => line({ id: id + 1, atMs: id * 99, ms: [1, 2, 3], job: long(id % 2), table: long(id % 3) }));
on(`${report(NAMESAKES)}#job-2`, "long names that differ in the middle stay apart", async (page) => {
  await expectMatches(page, 30);
  await page.locator("#job-2-tables tbody a").first().click();
  await expectMatches(page, 10);
});

on(report(jobLines({ count: 30_000 })), "a cell whose records are not on the page says so", async (page) => {
  const filters = await page.evaluate(() => {
    const cells = cellsOf(currentView().querySelector(".heatmap"));
    const all = cells.counts.flatMap((rows, column) => rows.map((_, row) => filtersOfRegion(cells, { first: column, last: column, low: row, high: row })));
    return all.find((one) => one.of > 0 && matchingRecords(RECORDS, new URLSearchParams(one)).length === 0);
  });
  await page.evaluate((hash) => (location.hash = hash), `#records?${new URLSearchParams(filters)}`);
  await expectText(page, "#record", new RegExp(`These ${filters.of} are not among.*staintrace slowest .* --since 2026`));
});
