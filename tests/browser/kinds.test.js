// What the page adds for rates, batches and traces.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { batchLines, engineReport, expectText, launch, report, traceLine, withPage } from "./support.js";

const browser = await launch();
after(() => browser.close());

test("the pipeline has rates and plugins, and a slow lane leads to its line and its records", () =>
  withPage(browser, engineReport("straggler"), {}, async (page) => {
    assert.match(await page.locator(".pipeline .limit").innerText(), /Sink\s+Jdbc\s+the limit\s+1,820 rows\/s/);
    assert.equal(await page.locator("#job-1-story .rate-line").count(), 4);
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
    assert.equal(await page.locator(".rate-line").count(), 1);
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

test("a batch's bar opens that batch, and a slow one is marked", () =>
  withPage(browser, report(batchLines({ count: 30 })), {}, async (page) => {
    assert.equal(await page.locator("#job-1-batches .incident").count(), 1);
    await page.locator("#job-1-batches .opens").nth(12).click();
    await expectText(page, "#record .facts", /Batch\s*12/);
  }));

/** 400 calls in a row under one root, of which the 300th is slow. */
function wideTrace() {
  const time = (ms) => `${Date.UTC(2026, 2, 2) + ms}000000`;
  const span = (id, name, from, to) => ({ traceId: "1", spanId: String(id), parentSpanId: id > 1 ? "1" : "", name, startTimeUnixNano: time(from), endTimeUnixNano: time(to) });
  const calls = Array.from({ length: 400 }, (_, at) => span(at + 2, `call ${at}`, at + (at > 300 ? 900 : 0), at + 1 + (at >= 300 ? 900 : 0)));
  return JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans: [span(1, "GET /", 0, 1_300), ...calls] }] }] });
}

test("a long trace opens on its critical path, and the rest unfolds", () =>
  withPage(browser, report([wideTrace()]), {}, async (page) => {
    const top = (selector) => page.locator(selector).evaluate((node) => node.getBoundingClientRect().top);
    assert.match(await page.locator("#record .slowest th").innerText(), /call 300 slowest/);
    assert.ok((await top("#record .slowest")) - (await top("#record")) < 600);
    assert.ok((await page.locator("#record").boundingBox()).height < 1_500);
    assert.ok((await page.locator(".timelines text").allTextContents()).includes("call 300"));
    while ((await page.locator(".fold button").count()) > 0) await page.locator(".fold button").first().click();
    assert.equal(await page.locator("#record .span").count(), 401);
  }));
