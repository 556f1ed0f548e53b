// Takes screenshots of a busy board: node window/screenshots.mjs DIR [PATH…]
// FLAGS=10 raises that many flags in all.
// NIGHT=1 adds a night of 20 tasks.
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { startBoard } from "../support/server.mjs";
import { busy } from "./busy.mjs";
import { post } from "./fixtures.mjs";
import { night } from "./night.mjs";
import config from "./playwright.config.mjs";

const [dir, ...paths] = process.argv.slice(2);
const screens = {
  desktop: { viewport: { width: 1360, height: 796 }, deviceScaleFactor: 1.25 },
  phone: { viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true },
};

const browser = await chromium.launch(config.use.launchOptions);
for (const [name, screen] of Object.entries(screens)) {
  const board = await startBoard();
  const ada = await board.owner();
  const { crew } = await busy(board, ada);
  for (let n = 2; n <= Number(process.env.FLAGS ?? 1); n++) {
    const metadata = { blocked: true, options: ["Keep the old price", "Use the new one"] };
    await post(crew[n % crew.length], "shop", `Order ${n} has two prices, a cent apart. Which one do I charge?`, {
      metadata,
    });
  }
  if (process.env.NIGHT) await night(board, ada);
  // A pending wait makes an agent live. It ends when the server stops.
  for (const who of crew) {
    await who.call("POST", "/v1/inbox", { ack: true });
    who.call("POST", "/v1/inbox", { wait: 300 }).catch(() => {});
  }
  const page = await browser.newPage(screen);
  await page.context().addCookies([{ name: "aboard_session", value: ada.token, url: board.url }]);
  for (const path of paths.length ? paths : ["/c/shop"]) {
    await page.goto(board.url + path);
    await page.waitForTimeout(1000);
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(dir, `${name}-${colorScheme}${path.replace(/\W+/g, "-")}.png`) });
    }
  }
  await page.close();
  await board.close();
}
await browser.close();
