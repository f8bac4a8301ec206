// A view shows only its own data, and says when it is cut.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { expectText, jobLines, launch, line, report, runLines, withPage } from "./support.js";

const browser = await launch();
after(() => browser.close());

const on = (url, name, use, options = {}) => test(name, () => withPage(browser, url, options, use));
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const labels = (page, selector) => page.locator(selector).evaluateAll((nodes) => nodes.map((node) => node.dataset.name).sort());
const runs = (all) => report(all.flatMap((run, index) => runLines({ id: index + 1, ...run })));

const CYCLE = runs([[["raw"], "clean"], [["clean", "mart"], "mart"], [["other"], "side"]].map(([inputs, output]) => ({ inputs, output })));
on(CYCLE, "choosing a node shows what is upstream and downstream, also in a cycle", async (page) => {
  await page.locator("[data-name=clean]").click();
  assert.deepEqual(await labels(page, ".node.upstream"), ["make_1", "raw"]);
  assert.deepEqual(await labels(page, ".node.downstream"), ["make_2", "mart"]);
  assert.match(await page.locator("#node").innerText(), /of_clean/);
});

on(CYCLE, "a small graph needs no script", async (page) => assert.equal(await page.locator(".graph .node").count(), 8), { javaScriptEnabled: false });

on(`${CYCLE}#lineage?job=make_3`, "a job's lineage is what feeds it and what it feeds", async (page) => {
  assert.deepEqual(await labels(page, ".node"), ["make_3", "other", "side"]);
});

const SHARED = report([
  ...many(30, (id) => line({ id: id + 1, atMs: id * 99, ms: [0, 0, 500], table: "shared" })),
  ...many(10, (id) => line({ id: id + 99, atMs: id * 99, ms: [0, 0, 13], table: "shared", job: "stock", extra: "SINK_COMMIT_END" })),
]);
on(`${SHARED}#lineage?job=stock&node=shared`, "a job has its own stamps, and its own figures of a shared table", async (page) => {
  assert.match(await page.locator("#node").innerText(), /Sampled rows: 10; p50 20 ms/);
  assert.ok(!(await labels(page, ".node")).includes("orders"));
  assert.deepEqual(new Set(await page.locator("#stamps tbody tr:visible td:last-child").allInnerTexts()), new Set(["10"]));
  await page.goto(`${SHARED}#stamps?job=orders`);
  assert.doesNotMatch(await page.locator("#stamps").innerText(), /SINK_COMMIT_END|40/);
  await page.goto(`${SHARED}#lineage?node=shared`);
  await expectText(page, "#node", /Sampled rows: 40;.*of 2 jobs together/);
});

const DBT = runs([
  { job: "wh.main.shop.readings.sql.2", inputs: ["wh.main.raw"], output: "wh.main.readings__dbt_tmp" },
  { job: "wh.main.shop.readings.build.run", inputs: [], output: "wh.main.log", sql: "alter table wh.main.readings__dbt_tmp rename to readings" },
  ...many(17, (at) => ({ job: `wh.main.shop.model_${at}.build.run`, inputs: ["wh.main.readings"], output: `wh.main.model_${at}` })),
  ...many(30, (at) => ({ job: `wh.main.shop.far_${at}.sql.2`, inputs: [], output: `wh.main.far_${at}` })),
]);
on(DBT, "a renamed table is one node, and all of its relatives are drawn and named", async (page) => {
  await page.locator("#node-search").fill("readings");
  await expectText(page, "#node-matches", "Showing wh.main.readings.");
  assert.match(await page.locator("#node").innerText(), /Datasets upstream: 2\s[^]*Datasets downstream: 17/);
  assert.equal(await page.locator(".dataset.downstream").count(), 17);
  const names = await page.locator(".node.job text:first-of-type").allTextContents();
  assert.ok(names.includes("readings.sql.2") && names.includes("model_3.build.run"), String(names));
});

const TREE = runs(many(999, (at) => ({ inputs: [`t${at >> 2}`], output: `t${at + 1}` })));
on(TREE, "a graph of 1,000 datasets is shown a neighbourhood at a time", async (page) => {
  await page.locator("#node-search").fill("t20");
  assert.deepEqual(await labels(page, ".node.chosen"), ["t20"]);
  assert.deepEqual(await labels(page, ".node.dataset.upstream"), ["t0", "t4"]);
  assert.match(await page.locator("#node").innerText(), /Datasets downstream: 20/);
  await page.locator("#node-search").fill("t0");
  assert.ok((await page.locator(".node").count()) <= 61);
  await expectText(page, "#node-count", /nearest of 1,999 nodes/);
});

on(report(jobLines({ count: 6_000, tables: 2_000 })), "a cut graph counts the whole, and a search opens no other table", async (page) => {
  await page.locator("#node-search").fill("orders");
  assert.match(await page.locator("#node").innerText(), /Datasets downstream: 2,000/);
  /* global GRAPH */
  const held = await page.evaluate(() => GRAPH.nodes.map((node) => node.name));
  const absent = many(200, (at) => `shop.t${at}`).find((name) => !held.includes(name) && held.some((other) => other.startsWith(name)));
  await page.locator("#node-search").fill(absent);
  await expectText(page, "#node-matches", /None of the [\d,]+ nodes on this page has that name/);
  assert.deepEqual(await labels(page, ".node.chosen"), ["orders"]);
});

on(report(many(86, (id) => line({ id: id + 1, atMs: id, ms: [0, 0, 123_456] }).replace("SINK_WRITE_DONE", "SINK_ERROR_DROPPED"))), "a count of failures is whole", async (page) => {
  assert.deepEqual(new Set(await page.locator(".node.failed .minor").allTextContents()), new Set(["86 failed"]));
});

const COLUMNS = runs([
  { inputs: ["a"], output: "b", sql: 'insert into b (id, "OF_B", extra) select id, of_a, typo from a' },
  { inputs: ["a"], output: "b", sql: "insert into b (id) select id from a" },
  { inputs: ["b"], output: "c", sql: "insert into c (id) select extra from b" },
]);
on(`${COLUMNS}#lineage?node=b`, "a column is listed once, or else called unresolved", async (page) => {
  const rows = await page.locator("#node tbody tr").allInnerTexts();
  assert.deepEqual(rows.map((row) => row.replace(/ \(.*?\)/g, "")), ["id\ta.id", "of_b\ta.of_a", "extra\ta.typo"]);
  assert.deepEqual(await page.locator("#lineage .damage span").allTextContents(), ["the schema of a has no column typo"]);
  await page.locator("[data-name=a]").click();
  assert.deepEqual(await page.locator("#node tbody th").allTextContents(), ["id", "of_a"]);
});

const TWO_COPIES = report(
  ["START", "COMPLETE"].map((eventType) => {
    const copy = (from, to) => ({ namespace: "db", name: to, facets: { columnLineage: { fields: { id: { inputFields: [{ namespace: "db", name: from, field: "id" }] } } } } });
    const inputs = ["a", "b"].map((name) => ({ namespace: "db", name }));
    const run = { run: { runId: "1" }, job: { namespace: "etl", name: "copy" }, inputs, outputs: [copy("a", "a2"), copy("b", "b2")] };
    return JSON.stringify({ eventType, eventTime: `2026-03-02T08:00:0${eventType.length}Z`, ...run });
  }),
);
on(`${TWO_COPIES}#lineage?node=a`, "where one job copies two tables, each feeds only its own copy", async (page) => {
  assert.deepEqual(await labels(page, ".node.downstream"), ["a2", "copy"]);
  assert.match(await page.locator("#node").innerText(), /Datasets downstream: 1\s/);
  await page.locator("[data-name=b2]").click();
  assert.deepEqual(await labels(page, ".node.upstream"), ["b", "copy"]);
});

on(`${TREE}#lineage?node=t4`, "a long list of datasets can be opened", async (page) => {
  await page.getByRole("button", { name: /^Show all/ }).click();
  const list = page.locator("#node .links").last();
  assert.equal(await list.locator("a").count(), Number((await list.locator("b").innerText()).match(/\d+/)[0]));
});
