// The page on a phone, on a laptop's first screen, and by keyboard.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { engineReport, expectMatches, jobLines, launch, report, reportOn, testdata, withPage } from "./support.js";

const browser = await launch();
after(() => browser.close());

const INCIDENT = report(jobLines({ count: 1_200, incident: true }));
const PHONE = { viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true };
const on = (url, name, use, options = {}) => test(name, () => withPage(browser, url, options, use));
const tooltipCount = async (page) => (await page.locator("#tooltip").textContent()).match(/Records: (\d+)/)[1];

on(INCIDENT, "on a phone nothing needs a swipe, and no chart's text is small", async (page) => {
  const swiped = await page.locator(".scroll:visible:not(#graph)").evaluateAll((frames) =>
    frames.filter((frame) => frame.scrollWidth > frame.clientWidth).map((frame) => frame.ariaLabel),
  );
  assert.deepEqual(swiped, []);
  const { x, width } = await page.locator(".heatmap .incident").boundingBox();
  assert.ok(x > 0 && x + width < 390);
  const sizes = await page.locator(".chart text:visible").evaluateAll((labels) =>
    labels.map((label) => parseFloat(getComputedStyle(label).fontSize) * label.getScreenCTM().a),
  );
  assert.ok(sizes.length > 50 && Math.min(...sizes) >= 11, String(Math.min(...sizes)));
}, PHONE);

on(INCIDENT, "on a phone an example's link lands on the record itself", async (page) => {
  await page.locator(".findings .links a:has(code)").first().click();
  const { y } = await page.locator("#record").boundingBox();
  assert.ok(y >= -1 && y < 380, String(y));
}, PHONE);

on(INCIDENT, "a drag with a finger selects a region", async (page) => {
  await page.locator(".heatmap").scrollIntoViewIfNeeded();
  const { x, y, width, height } = await page.locator(".heatmap svg").boundingBox();
  const device = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => device.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", { x: x + width * 0.2, y: y + height * 0.65 });
  for (const part of [0.3, 0.4, 0.5]) await touch("touchMove", { x: x + width * part, y: y + height * (0.65 + 2.5 * (part - 0.2) ** 2) });
  await page.waitForFunction(() => document.querySelector(".cursor")?.getBoundingClientRect().width > 90);
  const count = await tooltipCount(page);
  await touch("touchEnd");
  assert.ok(Number(count) > 200);
  await expectMatches(page, count);
}, PHONE);

for (const chart of [".heatmap", ".stretches"]) {
  on(engineReport("straggler"), `a swipe that starts on a chart scrolls, and chooses nothing: ${chart}`, async (page) => {
    await page.locator(chart).evaluate((frame) => frame.scrollIntoView({ block: "center" }));
    const [{ x, y, width, height }, before] = [await page.locator(`${chart} svg`).boundingBox(), await page.evaluate(() => scrollY)];
    const device = await page.context().newCDPSession(page);
    const touch = (type, ...touchPoints) => device.send("Input.dispatchTouchEvent", { type, touchPoints });
    await touch("touchStart", { x: x + width / 2, y: y + height / 2 });
    for (const up of [20, 60, 120, 180]) await touch("touchMove", { x: x + width / 2 + up / 10, y: y + height / 2 - up });
    await page.waitForFunction((before) => scrollY > before + 100, before);
    await touch("touchEnd");
    assert.equal(new URL(page.url()).hash, "");
  }, PHONE);
}

on(reportOn(testdata("field/two-workers")), "the printed page has the story, no control, and nothing cut off", async (page) => {
  await page.emulateMedia({ media: "print" });
  assert.ok(await page.locator(".story svg").isVisible());
  assert.equal(await page.locator(":is(input, select, button:not(thead *), .legend .needs-script):visible").count(), 0);
  const beyond = await page.locator(":is(table, svg, pre):visible").evaluateAll((all) => all.filter((one) => one.getBoundingClientRect().right > innerWidth).length);
  assert.equal(beyond, 0);
  assert.match((await page.pdf()).toString("latin1", 0, 5), /^%PDF/);
}, { viewport: { width: 718, height: 1_000 } });

on(INCIDENT, "the heatmap shows a cursor on focus, tells of Shift, and obeys Escape", async (page) => {
  const cursorWidth = async () => (await page.locator(".cursor").boundingBox()).width;
  assert.match(await page.locator("#job-1-heatmap .legend").innerText(), /Shift/);
  await page.locator(".heatmap").focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Shift+Tab");
  const oneCell = await cursorWidth();
  await page.keyboard.press("Shift+ArrowRight");
  assert.ok((await cursorWidth()) > 1.5 * oneCell);
  await page.keyboard.press("Escape");
  assert.deepEqual([await page.locator(".cursor").count(), await page.locator("#tooltip").isVisible()], [0, false]);
  await page.keyboard.press("ArrowRight");
  assert.ok(Math.abs((await cursorWidth()) - oneCell) < 1);
});

const KINDS = {
  Spark: reportOn(testdata("spark/events")),
  OTLP: reportOn(testdata("otlp")),
  OpenLineage: reportOn(testdata("openlineage")),
};
for (const [kind, url] of Object.entries(KINDS)) {
  on(url, `the first screen has the verdict, the next step and the pipeline: ${kind}`, async (page) => {
    const boxes = await Promise.all(["h1", ".next-step", ".pipeline"].map((part) => page.locator(`.current ${part}`).boundingBox()));
    const bottoms = boxes.map(({ y, height }) => y + height);
    assert.ok(bottoms[0] < bottoms[1] && bottoms[1] < bottoms[2] && bottoms[2] < 650, String(bottoms));
  }, { viewport: { width: 1366, height: 650 } });
}
