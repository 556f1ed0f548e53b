import { agent, agree, bodies, button, expect, line, lines, post, sidebar, test } from "./fixtures.mjs";

const numbers = async (page) => (await bodies(page).allTextContents()).map((text) => Number(text.split(" ")[1]));

/** Scrolls to an end, waits for the next page there, and gives how far the message at that end moved meanwhile. */
function turn(page, end) {
  return page.locator("ab-transcript").evaluate(
    async (transcript, at) => {
      const edge = () => [...transcript.querySelectorAll(".message")].at(at);
      transcript.scrollTo(0, at === 0 ? 0 : transcript.scrollHeight);
      const anchor = edge();
      const before = anchor.getBoundingClientRect().bottom;
      while (edge() === anchor) await new Promise(requestAnimationFrame);
      return Math.abs(anchor.getBoundingClientRect().bottom - before);
    },
    end === "older" ? 0 : -1,
  );
}

test("a channel opens at the first unread, and pages both ways without a jump, a gap or growth", async ({
  board,
  page,
  visit,
  ada,
}) => {
  const shop = await agent(board, "claude-shop");
  await lines(shop, 1, 160);
  await ada.call("GET", "/v1/channels/shop/messages");
  await lines(shop, 161, 420);
  await visit("/c/shop");
  await expect(page.locator(".unread + .message .prose")).toHaveText("Line 161");
  await expect(page.locator(".unread")).toBeInViewport();

  for (const end of ["older", "newer"]) {
    while ((await page.locator("ab-transcript").getAttribute(`data-${end}`)) !== null) {
      expect(await turn(page, end)).toBeLessThan(2);
      const held = await numbers(page);
      expect(held.length).toBeLessThanOrEqual(200);
      expect(held).toEqual(held.map((_, i) => held[0] + i));
    }
    await expect(line(page, end === "older" ? 1 : 420)).toHaveCount(1);
  }
  await line(page, 420).scrollIntoViewIfNeeded();
  await expect.poll(async () => (await ada.call("GET", "/v1/channels/shop")).channel.unread).toBe(0);
});

test("new messages are followed only from the bottom, and a link opens at its message", async ({
  board,
  page,
  visit,
  ada,
}) => {
  const shop = await agent(board, "claude-shop");
  const [, second] = await lines(shop, 1, 130);
  await ada.call("GET", "/v1/channels/shop/messages");
  await visit("/c/shop");
  await lines(shop, 131, 135);
  await expect(line(page, 135)).toBeInViewport();
  await post(shop, "shop", "Under a banner", { metadata: { blocked: true } });
  await expect(page.locator(".flag")).toBeVisible();
  await expect(bodies(page).getByText("Under a banner")).toBeInViewport();

  await line(page, 100).scrollIntoViewIfNeeded();
  await expect(page.getByRole("button", { name: "Newest" })).toBeVisible();
  await lines(shop, 136, 136);
  await expect(line(page, 136)).toHaveCount(1);
  await expect(line(page, 100)).toBeInViewport();
  await page.getByRole("button", { name: "New messages" }).click();
  await expect(line(page, 136)).toBeInViewport();

  await visit(`/m/${second.seq}`);
  await expect(page.locator(".target .prose")).toHaveText("Line 2");
  await expect(page.locator(".target")).toBeInViewport();
  await expect(page.locator(".day")).toHaveText(["Today"]);
  const inTokyo = new Date(second.createdAt).toLocaleTimeString("en-GB", {
    timeStyle: "short",
    timeZone: "Asia/Tokyo",
  });
  await expect(page.locator(".target time")).toHaveText(inTokyo);
  await page.keyboard.type("Line 137\n");
  await expect(line(page, 137)).toBeInViewport();
});

test("deleting and redacting change the messages on screen", async ({ board, page, visit }) => {
  const shop = await agent(board, "claude-shop");
  const first = await post(shop, "shop", "A mistake");
  await post(shop, "shop", "The password is swordfish99", { replyTo: first.seq });
  await visit("/c/shop");
  await page.locator(`#m${first.seq}`).hover();
  await page.getByRole("button", { name: "Delete" }).click();
  await agree(page, "Delete");
  await expect(page.locator(".tombstone")).toHaveCount(1);
  await expect(page.locator(".cites")).toHaveText("claude-shop deleted message");

  await bodies(page).hover();
  await page.getByRole("button", { name: "Redact" }).click();
  await page.getByLabel("The exact text").fill("swordfish99");
  await button(page, "Find it").click();
  await button(page.getByRole("dialog"), "Redact").click();
  await expect(bodies(page)).toHaveText(["The password is [redacted]"]);
  expect(await page.content()).not.toMatch(/swordfish99|A mistake/);
});

test("a restart of the server loses nothing, said or typed", async ({ board, page, visit, provoke }) => {
  provoke(/net::ERR_/);
  const shop = await agent(board, "claude-shop");
  const [doomed] = await lines(shop, 1, 2);
  await visit("/c/shop");
  await page.route("**/v1/stream*", (route) => route.abort());
  await board.stop("SIGKILL");
  await expect(page.getByText("The connection is lost")).toBeVisible();
  await page.keyboard.type("Typed in the dark\n");
  await expect(page.getByText("Retrying")).toBeVisible();

  await board.start();
  await lines(shop, 3, 4);
  await shop.call("DELETE", `/v1/messages/${doomed.seq}`);
  await post(shop, "elsewhere", "@ada over here");
  await page.unrouteAll();
  await expect(page.getByText("The connection is lost")).toBeHidden();
  await expect
    .poll(async () => (await bodies(page).allInnerTexts()).sort())
    .toEqual(["Line 2", "Line 3", "Line 4", "Typed in the dark"]);
  await expect(sidebar(page, "elsewhere").locator(".count")).toHaveText("1");
});

test("a stream that has gone silent, as after sleep, is replaced", async ({ page, visit, ada }) => {
  await page.clock.install();
  await visit("/c/general");
  const reconnected = page.waitForRequest("**/v1/stream*");
  await page.clock.fastForward("01:00:00");
  await reconnected;
  await post(ada, "general", "Good morning");
  await expect(bodies(page)).toHaveText(["Good morning"]);
});

test("ten tabs share one stream, and another takes it when its holder closes", async ({ context, visit, ada }) => {
  let streams = 0;
  context.on("request", (request) => request.url().includes("/v1/stream") && streams++);
  const tabs = [];
  for (let i = 0; i < 10; i++) {
    tabs.push(await context.newPage());
    await visit("/c/general", tabs[i]);
  }
  await post(ada, "general", "One");
  for (const tab of tabs) await expect(bodies(tab)).toHaveText(["One"]);
  expect(streams).toBe(1);

  await tabs.shift().close();
  await post(ada, "general", "Two");
  for (const tab of tabs) await expect(bodies(tab)).toHaveText(["One", "Two"]);
  expect(streams).toBe(2);
});
