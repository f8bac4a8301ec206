// Usage: node load-time.js REPORT.html. Prints how many seconds longer than a blank page it takes to be drawn.
import { pathToFileURL } from "node:url";
import { launch } from "./support.js";

const browser = await launch();

async function secondsToDraw(url) {
  const page = await browser.newPage();
  const start = performance.now();
  await page.goto(url);
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  const seconds = (performance.now() - start) / 1000;
  await page.close();
  return seconds;
}

const differences = [];
for (let run = 0; run < 5; run++) {
  differences.push((await secondsToDraw(pathToFileURL(process.argv[2]).href)) - (await secondsToDraw("about:blank")));
}
console.log(differences.sort((a, b) => a - b)[2]);
await browser.close();
