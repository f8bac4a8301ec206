// What the page adds for rates, batches and traces.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { batchLines, engineReport, launch, report, traceLine, withPage } from "./support.js";

const browser = await launch();
after(() => browser.close());

test("the pipeline has rates and plugins, and a slow lane leads to its line and its records", () =>
  withPage(browser, engineReport("straggler"), {}, async (page) => {
    assert.match(await page.locator(".pipeline .limit").innerText(), /Sink\s+Jdbc\s+the limit\s+1,820 rows\/s/);
    assert.equal(await page.locator("#job-1-rates .series").count(), 4);
    await page.getByRole("link", { name: "See the records" }).click();
    assert.equal(await page.locator("select[name=task]").inputValue(), "1000400010002");
  }));

test("a stall leads to the rows that waited for it", () =>
  withPage(browser, engineReport("locked-table"), {}, async (page) => {
    await page.getByRole("link", { name: "See the records" }).click();
    assert.match(await page.locator("#record-list").innerText(), /^10\.123 s\s+orders\s+10\.025 s\s+orders\s+9\.93 s/);
  }));

test("a log alone makes a page with rates and no records", () =>
  withPage(browser, engineReport("slow-sink", { hasTraces: false }), {}, async (page) => {
    assert.match(await page.locator("h1").innerText(), /^Finished at .*, at 830 rows\/s, limited by the sink/);
    assert.equal(await page.locator(".series").count(), 2);
    assert.ok(!(await page.locator("#records").isVisible()));
  }));

test("a slow batch leads to its phases and operators", () =>
  withPage(browser, report(batchLines({ count: 30 })), {}, async (page) => {
    await page.locator(".findings a code").first().click();
    assert.match(await page.locator("#record").innerText(), /Query\s+orders\s+Batch\s+7\s[^]*addBatch[^]*State operators/);
  }));

test("a trace is a nested waterfall with its events and errors", () =>
  withPage(browser, report([traceLine({ id: 1 })]), {}, async (page) => {
    const lefts = await page.locator("#record .span th").evaluateAll((cells) => cells.map((cell) => parseInt(cell.style.paddingLeft)));
    assert.ok(lefts.length === 3 && lefts[0] < lefts[1] && lefts[1] < lefts[2]);
    assert.deepEqual(await page.locator("#record .remark").allInnerTexts(), ["Failed: “query”", "9 ms · retry"]);
  }));
