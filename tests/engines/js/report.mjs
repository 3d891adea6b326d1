// Opens each report, clicks its choices, and prints what happened. With PICTURES set, it saves a screenshot.
import { pathToFileURL } from "node:url";
import { launch } from "./browser.mjs";

const browser = await launch();
const found = {};
for (const file of process.argv.slice(2)) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  const url = pathToFileURL(file).href;
  const seen = { errors: [], requests: [], opened: [] };
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && seen.errors.push(message.text()));
  page.on("pageerror", (failure) => seen.errors.push(failure.message));
  page.on("dialog", (dialog) => seen.errors.push("a dialog opened") && dialog.dismiss());
  page.on("request", (request) => request.url() !== url && seen.requests.push(request.url()));
  await page.goto(url);
  for (const link of (await page.$$("a.choice[href]")).slice(0, 3)) {
    const rules = page.locator(`[id="${(await link.getAttribute("href")).slice(1)}"] table`).first();
    const before = await rules.isVisible();
    await link.click();
    seen.opened.push({ before, after: await rules.isVisible(), text: await rules.innerText() });
  }
  seen.text = await page.evaluate(() => document.querySelector("main").textContent);
  seen.scripts = await page.locator("script").count();
  seen.overflows = await page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
  if (process.env.PICTURES) await page.screenshot({ path: `${file}.png`, fullPage: true });
  found[file] = seen;
  await page.close();
}
console.log(JSON.stringify(found));
await browser.close();
