// The read mark, the counts, receipts and `watching` follow what was on screen in a visible tab.
import { agent, button, expect, hide, line, lines, post, sidebar, test } from "./fixtures.mjs";

const standing = async (ada) => (await ada.call("GET", "/v1/channels/shop")).channel;
const receipt = async (author, { seq }) => (await author.call("GET", `/v1/messages/${seq}`)).receipts[0].state;
const count = (page) => sidebar(page, /^shop/).locator(".count");
const tagging = (at) => (n, text) => (n === at ? `@ada ${text}` : text);

/** Turns pages as a reader does, until a message is on screen. */
function readTo(page, { seq }, by = 1) {
  return page.locator("ab-transcript").evaluate(
    async (transcript, [id, direction]) => {
      const view = transcript.getBoundingClientRect();
      for (;;) {
        for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
        const row = document.getElementById(id)?.getBoundingClientRect();
        if (row && row.top >= view.top && row.bottom <= view.bottom) return;
        transcript.scrollBy(0, direction * view.height * 0.8);
      }
    },
    [`m${seq}`, by],
  );
}

/** The seq of the last message that is at least half on screen. */
const lastOnScreen = (page) =>
  page.locator("ab-transcript").evaluate((transcript) => {
    const { bottom } = transcript.getBoundingClientRect();
    const shown = (row) => row.getBoundingClientRect().bottom - row.offsetHeight / 2 <= bottom;
    return Number([...transcript.querySelectorAll(".message")].findLast(shown).dataset.seq);
  });

async function expectMarkOnScreen(page, ada) {
  await expect.poll(async () => (await standing(ada)).readSeq - (await lastOnScreen(page))).toBe(0);
}

test("opening a channel reads one screen, and a reader who leaves halfway comes back there", async ({
  board,
  page,
  visit,
  ada,
}) => {
  const shop = await agent(board, "claude-shop");
  const all = await lines(shop, 1, 600, tagging(90));
  await visit("/c/shop");
  await expectMarkOnScreen(page, ada);
  await expect(count(page)).toHaveText("1");
  expect(await receipt(shop, all[89])).toBe("stored");

  await readTo(page, all[339]);
  await expectMarkOnScreen(page, ada);
  await expect(count(page)).toHaveCount(0);
  const { readSeq, unread } = await standing(ada);
  expect(unread).toBeGreaterThan(230);
  await sidebar(page, "Crew").click();
  await sidebar(page, /^shop/).click();
  await expect(page.locator(".unread + .message")).toHaveId(`m${readSeq + 1}`);
  await expect(page.locator(".unread")).toBeInViewport();
});

test("Newest skips the talk but not a tag, whose count clears when it is reached", async ({
  board,
  page,
  visit,
  ada,
}) => {
  const shop = await agent(board, "claude-shop");
  const all = await lines(shop, 1, 600, tagging(300));
  await visit("/c/shop");
  await button(page, "Newest").click();
  await expect.poll(async () => (await standing(ada)).unread).toBe(0);
  await expect(count(page)).toHaveText("1");
  await readTo(page, all[299], -1);
  await expect(count(page)).toHaveCount(0);

  const [skipped] = await lines(shop, 601, 800, tagging(601));
  await ada.call("POST", "/v1/seen", { seqs: [skipped.seq + 199], upTo: skipped.seq + 199 });
  await visit("/c/shop");
  await expect(page.locator(`#m${skipped.seq}`)).toBeInViewport();
  await expect(count(page)).toHaveCount(0);
});

test("a message that comes just as the reader scrolls up does not pull them back", async ({
  board,
  page,
  visit,
  ada,
}) => {
  const shop = await agent(board, "claude-shop");
  await lines(shop, 1, 50);
  await ada.call("GET", "/v1/channels/shop/messages");
  await visit("/c/shop");
  await expect(line(page, 50)).toBeInViewport();
  // A scroll event comes only with the next frame. This makes that gap last.
  await page.evaluate(() => addEventListener("scroll", (event) => event.stopPropagation(), { capture: true }));
  await line(page, 5).scrollIntoViewIfNeeded();
  await lines(shop, 51, 51);
  await expect(button(page, "New messages")).toBeVisible();
  await expect(line(page, 5)).toBeInViewport();
});

test("a tag that comes while the reader is scrolled up counts until it is seen", async ({
  board,
  page,
  visit,
  ada,
}) => {
  const shop = await agent(board, "claude-shop");
  await lines(shop, 1, 60);
  await ada.call("GET", "/v1/channels/shop/messages");
  await visit("/c/shop");
  await line(page, 12).scrollIntoViewIfNeeded();
  await expect(button(page, "Newest")).toBeVisible();
  const tag = await post(shop, "shop", "@ada down here");
  await expect(page.locator(`#m${tag.seq}`)).toHaveCount(1);
  await expect(count(page)).toHaveText("1");
  expect(await receipt(shop, tag)).toBe("stored");
  await button(page, "New messages").click();
  await expect.poll(() => receipt(shop, tag)).toBe("read");
});

test("a link, or a post of one's own, leaves what it jumps over unread", async ({ board, page, visit, ada }) => {
  const shop = await agent(board, "claude-shop");
  const all = await lines(shop, 1, 200, (n, text) => (n === 60 || n === 150 ? `@ada ${text}` : text));
  await visit(`/m/${all[149].seq}`);
  await expect(count(page)).toHaveText("1");
  await page.keyboard.type("Line 201\n");
  await expect(line(page, 201)).toBeInViewport();
  expect((await standing(ada)).unread).toBe(200);
  expect(await receipt(shop, all[59])).toBe("stored");
  await page.getByRole("link", { name: "Earlier unread" }).click();
  await expect(line(page, 1)).toBeInViewport();
});

test("a burst that would pass the screen waits at its start", async ({ board, page, visit, ada }) => {
  const shop = await agent(board, "claude-shop");
  await lines(shop, 1, 1);
  await visit("/c/shop");
  await expectMarkOnScreen(page, ada);
  const posted = Promise.withResolvers();
  await page.route("**/part/messages/**", (route) => posted.promise.then(() => route.continue()));
  await lines(shop, 2, 80, tagging(80));
  posted.resolve();
  await expect(line(page, 2)).toBeInViewport();
  await expectMarkOnScreen(page, ada);
  await expect(count(page)).toHaveText("1");
});

test("Mark these read marks those words, and nothing between them", async ({ board, page, visit, ada }) => {
  await lines(await agent(board, "claude-shop"), 1, 42, (n, text) => (n === 2 || n === 42 ? `@ada ${text}` : text));
  await visit("/needs");
  await button(page, "Mark these read").click();
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  expect((await standing(ada)).unread).toBe(42);
});

test("a person is watching only the channel in a visible tab", async ({ board, page, visit }) => {
  const shop = await agent(board, "claude-shop");
  const watching = async () => (await shop.call("POST", "/v1/channels/shop/messages", { body: "There?" })).watching;
  await visit("/settings");
  expect(await watching()).toEqual([]);
  await sidebar(page, /^shop/).click();
  await expect.poll(watching).toEqual(["ada"]);
  await hide(page);
  await expect.poll(watching).toEqual([]);
});
