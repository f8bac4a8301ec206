// Comparisons and histories.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { inputFile, launch, line, newFolder, noise, reportOn, staintrace, testdata, withPage } from "./support.js";

const browser = await launch();
after(() => browser.close());

const PAIRS = [
  ["guide/before", "guide/after"],
  ["guide/after", "guide/before"],
  ["field/default-fetch-far", "field/healthy-batch"],
  ["field/update-no-index", "field/healthy-batch"],
  ["engine/slow-transform", "engine/slow-sink-console"],
  ["engine/slow-sink", "engine/slow-sink-console"],
];
for (const [run, baseline] of PAIRS) {
  test(`the row that the sentence blames shows the change: ${run} against ${baseline}`, () =>
    withPage(browser, reportOn(testdata(run), "--baseline", testdata(baseline)), {}, async (page) => {
      const card = await page.locator("#comparison").innerText();
      const [, direction, who] = card.match(/(Worse|Better): .*because of (.*)\./);
      assert.deepEqual(await page.locator(".growth .culprit th").allInnerTexts(), [who]);
      assert.match(await page.locator(".growth .culprit td").first().innerText(), direction === "Worse" ? /^\+/ : /^-/);
      assert.match(card, new RegExp(`^Against ${baseline.split("/")[1]}, of 202`));
      assert.doesNotMatch(card, /<1 ms to <1 ms|rows_per_s/);
    }));
}

test("a history names the run at each step, and the file that it left out", async () => {
  const folder = newFolder();
  const commit = (run) => `${run.toString(16).repeat(8)}${"0123456789abcdef".repeat(2)}`;
  for (let run = 0; run < 10; run += 1) {
    const rows = Array.from({ length: 300 }, (_, id) => line({ id: id + 1, atMs: run * 3e6 + id * 50, ms: [0, 1, Math.round((run < 6 ? 20 : 60) + 4 * noise(id, run))] }));
    mkdirSync(join(folder, commit(run)));
    staintrace("summarize", inputFile(rows), "--slim", "-o", join(folder, commit(run), "run.summary"));
  }
  writeFileSync(join(folder, "torn.summary"), "half");
  const output = join(newFolder(), "history.html");
  staintrace("history", folder, "-o", output);
  await withPage(browser, pathToFileURL(output).href, {}, async (page) => {
    assert.match(await page.locator("h1").innerText(), /^Worse from 66666666\/run\.summary on/);
    assert.match(await page.locator("svg .alert").first().textContent(), /^66666666/);
    assert.match(await page.locator(".warning").innerText(), /torn\.summary is left out/);
    assert.equal(new Set(await page.locator("tbody th").allInnerTexts()).size, 10);
  });
});
