// The page's state is in its address, and each step is one entry of the history.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { expectMatches, expectText, field, jobLines, launch, report, rowNames, runLines, withPage } from "./support.js";

const browser = await launch();
after(() => browser.close());

const TWO_JOBS = report([...jobLines({ count: 600, incident: true }), ...jobLines({ count: 300, job: "stock", firstId: 9_000 })]);
const on = (url, name, use, options = {}) => test(name, () => withPage(browser, url, options, use));
const values = (page, names) => Promise.all(names.map((name) => field(page, name).inputValue()));

/** From and to are parts of the chart's width and height. */
async function drag(page, from, to) {
  const chart = page.locator(".current .heatmap svg");
  await chart.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await chart.boundingBox();
  await page.mouse.move(x + width * from[0], y + height * from[1]);
  await page.mouse.down();
  await page.mouse.move(x + width * to[0], y + height * to[1]);
  await page.mouse.up();
}

on(`${TWO_JOBS}#job-1`, "Back undoes the last filter alone, however many keys it took", async (page) => {
  const names = ["table", "component", "gap", "keyword"];
  await field(page, "table").selectOption("shop.t1");
  await field(page, "component").selectOption("sink");
  await field(page, "gap").pressSequentially("1.5");
  await field(page, "keyword").pressSequentially("write");
  assert.deepEqual(await values(page, names), ["shop.t1", "sink", "1.5", "write"]);
  await page.goBack();
  assert.deepEqual(await values(page, names), ["shop.t1", "sink", "1.5", ""]);
  await page.goBack();
  assert.deepEqual(await values(page, names), ["shop.t1", "sink", "", ""]);
  await page.goForward();
  assert.deepEqual(await values(page, names), ["shop.t1", "sink", "1.5", ""]);
});

on(TWO_JOBS, "the job outlasts the top bar, a reload, the heatmap and Clear filters", async (page) => {
  const inTopBar = (name) => page.locator(".top").getByRole("link", { name });
  await page.locator("#overview-jobs").getByRole("link", { name: "stock" }).click();
  await inTopBar("Records").click();
  await page.reload();
  assert.deepEqual([await page.locator(".current").getAttribute("id"), await field(page, "job").inputValue()], ["job-2", "stock"]);

  await field(page, "table").selectOption("shop.t1");
  await inTopBar("Stamps").click();
  await inTopBar("Records").click();
  await drag(page, [0.1, 0.1], [0.5, 0.9]);
  assert.deepEqual(await values(page, ["job", "table"]), ["stock", ""]);
  assert.equal(await page.locator(".current .region").count(), 1);
  await page.locator("#clear").click();
  assert.deepEqual(await values(page, ["job", "table"]), ["stock", ""]);
  await expectMatches(page, 300);
});

on(`${TWO_JOBS}#job-1`, "an empty region gives an empty list, and an offer to widen it", async (page) => {
  await drag(page, [0.1, 0.1], [0.2, 0.2]);
  await expectMatches(page, 0);
  assert.equal(await page.locator("#record-list button, #record h3").count(), 0);
  const offer = page.locator("#record").getByRole("button", { name: /Drop “took/ });
  const count = (await offer.textContent()).match(/\((\d+)\)$/)[1];
  await offer.click();
  await expectMatches(page, count);
});

on(`${TWO_JOBS}#records?table=shop.t1&keyword=absent`, "so does a filter that matches nothing", async (page) => {
  await expectMatches(page, 0);
  assert.deepEqual(await page.locator("#record button, #record-list button").allTextContents(), ["Drop “Keyword” (300)"]);
});

on(`${TWO_JOBS}#records?record=deadbeef`, "a record that the page lacks is said to be absent", async (page) => {
  assert.match(await page.locator("#record").innerText(), /^deadbeef is not on this page\.[^]*staintrace show deadbeef 'my traces.jsonl'$/);
  assert.equal(await page.locator("#record-list [aria-current=true]").count(), 0);
  await page.goto(`${TWO_JOBS}#records?record=x;ls`);
  await expectText(page, "#record pre", "staintrace show ID ");
});

on(TWO_JOBS, "the theme outlasts a reload", async (page) => {
  await page.locator("#theme").click();
  await page.reload();
  assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
});

on(`${TWO_JOBS}#job-1`, "Back returns to where the reader was", async (page) => {
  const link = page.locator("#job-1-tables").getByRole("link", { name: "shop.t2" });
  await link.scrollIntoViewIfNeeded();
  const place = await page.evaluate(() => scrollY);
  await link.click();
  await page.locator(".top").getByRole("link", { name: "All jobs" }).click();
  await page.goBack();
  await page.goBack();
  assert.ok(place > 1_000);
  assert.equal(await page.evaluate(() => scrollY), place);
});

on(`${TWO_JOBS}#job-1`, "a sort is a step, outlasts a reload, and is what the caption says", async (page) => {
  const listing = page.locator("#job-1-tables");
  const first = await rowNames(listing);
  for (let clicks = 0; clicks < 2; clicks += 1) await listing.getByRole("button", { name: "Table" }).click();
  await page.reload();
  assert.deepEqual(await rowNames(listing), ["shop.t2", "shop.t1", "shop.t0"]);
  assert.equal(await listing.locator(".order").textContent(), "By Table, in descending order.");
  await page.goBack();
  await page.goBack();
  await expectText(page, "#job-1-tables .order", "The highest p99 first.");
  assert.deepEqual(await rowNames(listing), first);
});

on(report(runLines({ id: 1, inputs: ["raw"], output: "clean" })), "so is the choice of a node", async (page) => {
  await page.locator("[data-name=raw]").click();
  await page.locator("[data-name=clean]").click();
  await page.reload();
  assert.equal(await page.locator(".chosen").getAttribute("data-name"), "clean");
  await page.goBack();
  await page.locator(".chosen[data-name=raw]").waitFor();
});

on(TWO_JOBS, "nonsense in the address breaks nothing", async (page) => {
  const keys = "job table task trace gap from to min max stage began during batch only of record line node stretch order sort-jobs search-jobs";
  for (const value of ["x", "-1e99", "1e99..x", "99", ""]) {
    for (const key of keys.split(" ")) await page.evaluate((hash) => (location.hash = hash), `#records?${key}=${value}`);
  }
  assert.equal(await page.locator(".view:visible").count(), 1);
});
