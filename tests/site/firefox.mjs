// Playwright cannot drive a stock Firefox. This reads visits from standard input, does
// what each asks, and prints those whose condition did not come true.
import { readFileSync } from "node:fs";
import puppeteer from "puppeteer-core";

const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath: process.argv[2],
  extraPrefsFirefox: { "network.dns.disabled": true },
});
try {
  const tab = await browser.newPage();
  tab.on("pageerror", (error) => console.log(`${tab.url()}: ${error}`));
  await tab.setViewport({ width: 375, height: 800 });
  for (const { url, taps, condition } of JSON.parse(readFileSync(0, "utf8"))) {
    try {
      await tab.goto("about:blank");
      await tab.goto(url);
      await tab.evaluate("typeset.then(() => null)");
      for (const selector of taps) await tab.locator(selector).click();
      await tab.waitForFunction(condition);
    } catch (error) {
      console.log(`${url}: ${condition}: ${error}`);
    }
  }
} finally {
  await browser.close();
}
