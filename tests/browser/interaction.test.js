// Everything that a reader can do on the page.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { expectMatches, expectText, jobLines, launch, line, report, rowNames, withPage } from "./support.js";

const browser = await launch();
after(() => browser.close());

const MARKED = line({ id: 0xbeef00, atMs: 500_000, ms: [40, 2, 900], table: "shop.rare", extra: "SINK_COMMIT_END" });
const ONE_JOB = report([...jobLines({ count: 1_200, incident: true }), MARKED, "damage"], "--since", "2026-03-02");
const TWO_JOBS = report([...jobLines({ count: 3_000, incident: true }), ...jobLines({ count: 3_000, job: "stock", firstId: 9_000 })]);

const on = (url, name, use, options = {}) => test(name, () => withPage(browser, url, options, use));

on(ONE_JOB, "the first screen answers the question", async (page) => {
  assert.match(await page.locator("h1").textContent(), /^The sink holds some rows back: .* from 2026-03-02 08:04:0\d UTC/);
  assert.deepEqual(await page.locator(".pipeline .name b").allTextContents(), ["source", "transform", "queue", "sink"]);
  assert.equal(await page.locator(".pipeline .limit b").textContent(), "sink");
  await expectText(page, "#records", "holds every record (1,201)");
  await expectText(page, "#input", "my traces.jsonl:1202");
  assert.equal(await page.locator("#input pre").textContent(), "staintrace report 'my traces.jsonl' --since=2026-03-02T00:00:00Z");
  assert.match(await page.locator("#stamps").innerText(), /QUEUE_OUT\s+queue\s+queue\s+3\s+1,201/);
});

on(ONE_JOB, "a finding leads to its chart, its records and its examples", async (page) => {
  await page.getByRole("link", { name: "See the chart" }).click();
  assert.equal(await page.locator(".targeted .incident").count(), 1);
  await page.getByRole("link", { name: "See the records" }).click();
  await expectText(page, "#chips", /began sink 2026-03-02 08:0[34]/);
  const example = page.locator(".findings code").first();
  await example.click();
  await expectText(page, "#record h3", await example.textContent());
});

on(ONE_JOB, "tables sort, search and lead to their records", async (page) => {
  const listing = page.locator(".listing").first();
  await listing.getByRole("button", { name: "Table" }).click();
  assert.deepEqual(await rowNames(listing), ["shop.rare", "shop.t0", "shop.t1", "shop.t2"]);
  await listing.getByRole("button", { name: "Records" }).click();
  assert.equal((await rowNames(listing))[3], "shop.rare");
  await listing.getByRole("button", { name: "Records" }).press("Enter");
  assert.equal((await rowNames(listing))[0], "shop.rare");
  await listing.getByRole("searchbox").fill("T1");
  assert.deepEqual(await rowNames(listing), ["shop.t1"]);
  await listing.locator("tbody tr:visible td").first().click();
  await expectMatches(page, 400);
  await page.locator(".listing").nth(1).getByRole("link", { name: "lane 1's sink" }).click();
  await expectText(page, "#record .facts", "lane 1's sink (task 1000300010001)");
});

on(ONE_JOB, "each filter narrows the records", async (page) => {
  const cases = [{ trace: "BEEF" }, { trace: String(0xbeef00) }, { keyword: "commit" }, { keyword: "rare" }, { component: "transform", gap: "40" }, { table: "shop.rare" }];
  for (const filters of cases) {
    for (const [key, value] of Object.entries(filters)) {
      const field = page.locator(`#filters [name=${key}]`);
      await (["component", "table"].includes(key) ? field.selectOption(value) : field.fill(value));
    }
    await expectMatches(page, 1);
    await expectText(page, "#record h3", "949 ms");
    await page.locator("#clear").click();
    await expectMatches(page, "1,201");
  }
  await page.locator("#filters [name=order]").selectOption("earliest");
  await expectText(page, "#record .facts", "08:00:00 UTC");
});

on(`${ONE_JOB}#records?table=shop.rare&gap=100`, "a record has a waterfall, swimlanes, events and JSON", async (page) => {
  assert.match(await page.locator(".waterfall").innerText(), /^transform\s+40 ms\s+sink\s+900 ms\s+4 shorter ones\s+9 ms/);
  assert.match(await page.locator(".swimlanes").innerText(), /lane 0's source\s+40 ms\s+queue\s+2 ms\s+lane 0's sink\s+907 ms/);
  assert.match(await page.locator(".events .match").innerText(), /SINK_WRITE_DONE\s+sink\s+lane 0's sink\s+949 ms\s+900 ms/);
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Download JSON" }).click()]);
  const record = JSON.parse(readFileSync(await download.path(), "utf8"));
  assert.deepEqual([record.latency_ms, record.line, record.stamps[6].time_unix_nano], [949, 1_201, "1772438900949000000"]);
});

on(ONE_JOB, "the address keeps the selection, and the keyboard walks the list", async (page) => {
  await page.locator("#filters [name=table]").selectOption("shop.t2");
  await page.locator("#record-list button").nth(2).click();
  await page.keyboard.press("ArrowDown");
  const shown = await page.locator("#record").innerText();
  assert.equal(await page.locator("#record-list button").nth(3).getAttribute("aria-current"), "true");
  await page.getByRole("button", { name: "Show more" }).click();
  assert.equal(await page.locator("#record-list [aria-current]").count(), 120);
  await withPage(browser, page.url(), {}, async (other) => {
    assert.equal(await other.locator("#record").innerText(), shown);
    assert.equal(await other.locator("#filters [name=table]").inputValue(), "shop.t2");
  });
});

on(ONE_JOB, "a region of the heatmap leads to exactly its records", async (page) => {
  const count = async () => (await page.locator("#tooltip").textContent()).match(/Records: (\d+)/)[1];
  await page.locator(".heatmap").scrollIntoViewIfNeeded();
  const { x, y, width, height } = await page.locator(".heatmap svg").boundingBox();
  await page.mouse.move(x + width * 0.1, y + height * 0.6);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.3, y + height * 0.9);
  const dragged = await count();
  await page.mouse.up();
  assert.ok(Number(dragged) > 200);
  await expectMatches(page, dragged);

  await page.locator(".heatmap").focus();
  for (const key of ["ArrowUp", "Shift+ArrowUp", "Shift+ArrowUp", "Shift+ArrowRight"]) await page.keyboard.press(key);
  const keyed = await count();
  await page.keyboard.press("Enter");
  await expectMatches(page, keyed);
});

on(ONE_JOB, "hovering gives exact values", async (page) => {
  await page.locator(".dot").last().hover();
  await expectText(page, "#tooltip", /^max: [45],\d{3} ms$/);
  await page.locator(".figures div").nth(3).hover();
  await expectText(page, "#tooltip", /^[45],\d{3} ms$/);
});

on(TWO_JOBS, "the overview ranks the jobs and leads to each", async (page) => {
  assert.deepEqual(await rowNames(page.locator(".current .listing")), ["orders", "stock"]);
  await expectText(page, "#records", /holds [\d,]+ of the 6,000 records/);
  await page.getByRole("link", { name: "stock" }).click();
  await expectText(page, ".current h1", "No traced stage limits this job.");
  await page.locator(".current .listing").getByRole("link", { name: "shop.t0" }).click();
  await expectText(page, "#record .facts", "stock");
  assert.match(page.url(), /job=stock&table=shop.t0/);
  await page.goBack();
  await page.goBack();
  await page.locator("#overview.current").waitFor();
});

on(TWO_JOBS, "figures and charts show without JavaScript", async (page) => {
  for (const id of ["overview", "job-2"]) {
    assert.equal(await page.locator(".view:visible").getAttribute("id"), id);
    assert.ok((await page.locator(".figures dd:visible").count()) === 6 && (await page.locator("svg.chart:visible").count()) >= 12);
    await page.goto(`${TWO_JOBS}#job-2`);
  }
}, { javaScriptEnabled: false });

on(ONE_JOB, "the theme follows the system and the button, and print is light", async (page) => {
  const isDark = () => page.evaluate(() => Number(getComputedStyle(document.querySelector(".card")).backgroundColor.match(/\d+/)[0]) < 128);
  assert.equal(await isDark(), true);
  await page.locator("#theme").press("Enter");
  assert.equal(await isDark(), false);
  await page.locator("#theme").click();
  await page.emulateMedia({ media: "print" });
  assert.deepEqual([await isDark(), await page.locator("#filters").isVisible()], [false, false]);
}, { colorScheme: "dark" });

on(ONE_JOB, "the policy forbids any request", async (page, faults) => {
  let requests = 0;
  const server = createServer((_, response) => response.end(String(++requests)));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const refused = page.waitForEvent("console");
  await page.evaluate((port) => fetch(`http://127.0.0.1:${port}/`).catch(() => {}), server.address().port);
  assert.match((await refused).text(), /Content Security Policy/);
  server.close();
  await page.close();
  faults.length = 0;
  assert.equal(requests, 0);
});

on(report(jobLines({ count: 1_200, incident: true }), "--lang", "zh"), "the Chinese page has no English sentences", async (page) => {
  assert.match(await page.locator("h1").textContent(), /^写入端拖慢了部分数据/);
  const text = (await page.locator("main").innerText()).replace(await page.locator("#input pre").textContent(), "");
  assert.deepEqual(text.match(/[A-Za-z]{2,} [a-z]{2,} [a-z]{2,}/g), null);
});

on(report(jobLines({ count: 900, tables: 300 })), "every row of a long table can be found and scrolled to", async (page) => {
  const listing = page.locator(".listing").first();
  const last = await listing.locator("tbody th").last().textContent();
  await listing.getByRole("searchbox").fill(last);
  assert.ok((await rowNames(listing)).includes(last));
  await listing.getByRole("searchbox").fill("");
  await listing.locator(".scroll").evaluate((frame) => frame.scrollBy(0, 200));
  await listing.locator("tbody tr").last().waitFor();
});

on(report(jobLines({ count: 9_000, tables: 3_000 })), "a search says when its table may have been cut from the page", async (page) => {
  await page.locator("#job-1-tables").getByRole("searchbox").fill("absent");
  await expectText(page, "#job-1-tables .extent", /^0 of 2,\d+ match\. The page lists only 2,\d+ of 3,000/);
});
