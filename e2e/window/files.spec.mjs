// A message shows its pictures, and its diffs and logs folded.
import { readFile } from "node:fs/promises";
import { agent, button, expect, expectAccessible, post, test, toast, tool } from "./fixtures.mjs";
import { png, postFiles } from "./uploads.mjs";

const unfold = (page, name) => page.locator("summary", { hasText: name }).click();
const longLog = Array.from({ length: 2000 }, (_, n) => `step ${n} of the build\n`).join("");

test("a picture moves nothing as it loads, opens whole, and goes with its message", async ({ board, page, ada }) => {
  const shop = await agent(board, "claude-shop");
  const message = await postFiles(board, shop, "", { "tall.png": png(1600, 2400) });
  const loading = Promise.withResolvers();
  await page.route("**/v1/files/*", (route) => loading.promise.then(() => route.continue()));
  await page.goto(`${board.url}/c/shop`, { waitUntil: "domcontentloaded" });
  await expect(page.locator("body")).toHaveAttribute("data-link", "up");
  const row = page.locator(`#m${message.seq}`);
  await expect(row.locator(".prose")).toBeEmpty();
  const before = await row.boundingBox();
  loading.resolve();
  await expect(row.locator(".thumbnail img")).toHaveJSProperty("naturalWidth", 1600);
  expect(await row.boundingBox()).toEqual(before);
  expect(before.height).toBeLessThan(300);

  await button(row, "See tall.png whole").click();
  const whole = page.getByRole("dialog", { name: "tall.png" });
  await expect(whole.getByRole("img")).toBeInViewport({ ratio: 1 });
  await whole.getByLabel("Actual size").check();
  await expect(whole.getByRole("img")).toHaveJSProperty("width", 1600);
  await expectAccessible(page);
  await ada.call("DELETE", `/v1/messages/${message.seq}`);
  await expect(row.locator("img")).toHaveCount(0);
  await expect(whole).toHaveCount(0);
});

test("diffs and logs are fetched when unfolded, highlighted as text, and any file downloads", async ({
  board,
  page,
  visit,
}) => {
  const zip = Buffer.from("PK\x03\x04\0\0\0");
  await postFiles(board, await agent(board, "claude-shop"), "Please review", {
    "fix.diff": "--- a/a.html\n+++ b/a.html\n@@ -1 +1 @@\n-<b>old</b>\n+<img src=x onerror=alert(1)>\n",
    "ci.log": `\x1b[31mERROR\x1b[0m no disk\n\x1b[33mwarning:\x1b[0m slow\n${longLog}`,
    "<i>all.zip": zip,
  });
  const fetched = [];
  page.on("request", (request) => request.url().includes("/part/file/") && fetched.push(request.url()));
  await visit("/c/shop");
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByLabel("Download <i>all.zip").click()]);
  expect(await readFile(await download.path())).toEqual(zip);
  expect(fetched).toEqual([]);

  await unfold(page, "fix.diff");
  await expect(page.locator(".lines .hunk")).toHaveText("@@ -1 +1 @@");
  await expect(page.locator(".lines .removed")).toHaveText("-<b>old</b>");
  await expect(page.locator(".lines .added")).toHaveText("+<img src=x onerror=alert(1)>");
  await unfold(page, "ci.log");
  await expect(page.locator(".lines .error")).toHaveText("ERROR no disk");
  await expect(page.locator(".lines .warning")).toHaveText("warning: slow");
  await expectAccessible(page);
  await expect(page.getByText("step 1000 of")).toHaveCount(0);
  await button(page, "Show more").click();
  await expect(page.getByText("step 1000 of")).toHaveCount(1);
  await expect(page.getByText("step 1999 of")).toHaveCount(0);
  await button(page, "Show more").click();
  await expect(page.getByText("step 1999 of")).toHaveCount(1);
  await expect(button(page, "Show more")).toHaveCount(0);
});

test("an unfolded file keeps its place through a patch, and follows a redaction and a deletion", async ({
  board,
  page,
  visit,
  tab,
  ada,
}) => {
  const shop = await agent(board, "claude-shop");
  const contents = { "hunter2hunter2.log": `login with hunter2hunter2\n${longLog}` };
  const message = await postFiles(board, shop, "Stuck", contents, { metadata: { blocked: true } });
  const needs = await tab("/needs");
  await visit("/c/shop");
  for (const view of [needs, page]) {
    await unfold(view, ".log");
    await expect(view.locator(".lines")).toContainText("login with hunter2hunter2");
    await view.locator(".lines").evaluate((lines) => {
      lines.scrollTo(0, 500);
      return new Promise((resolve) => lines.addEventListener("scroll", resolve));
    });
  }
  await post(shop, "shop", "Still stuck");
  await expect(page.getByText("Still stuck", { exact: true })).toBeVisible();
  // A tag in the channel that is on screen would be read, and so leave Needs you.
  await post(shop, "general", "@ada one more thing");
  await expect(needs.getByText("one more thing")).toBeVisible();

  await tool(page, message, "Redact");
  await page.locator("#redact textarea").fill("hunter2hunter2");
  await button(page, "Find it").click();
  await expect(page.locator("#redact output")).toHaveText("It is in 1 file.");
  await button(page.locator("#redact"), "Redact").click();
  await expect(toast(page)).toContainText("Found in 1 file.");
  for (const view of [needs, page]) {
    await expect(view.locator(".files summary")).toContainText("[redacted].log");
    await expect(view.locator(".lines")).toContainText("login with [redacted]");
    await expect(view.locator(".lines")).toHaveJSProperty("scrollTop", 500);
    expect(await view.content()).not.toContain("hunter2hunter2");
  }
  await ada.call("DELETE", `/v1/messages/${message.seq}`);
  for (const view of [needs, page]) await expect(view.locator(".files")).toHaveCount(0);
});

test("a file that cannot be fetched says so, and can be tried again", async ({ board, page, visit, provoke }) => {
  provoke(/ERR_FAILED/);
  await postFiles(board, await agent(board, "claude-shop"), "See", { "notes.md": "All is well" });
  await visit("/c/shop");
  await page.route("**/part/file/*", (route) => route.abort());
  await unfold(page, "notes.md");
  await expect(page.locator(".files")).toContainText("Not loaded. The board cannot be reached.");
  await page.unrouteAll();
  await button(page, "Try again").click();
  await expect(page.locator(".lines")).toHaveText("All is well");
});
