// The Work page, and tasks wherever else they show.
import { agent, agree, button, expect, expectAccessible, hide, post, said, sidebar, test, toast } from "./fixtures.mjs";
import { night, take } from "./night.mjs";

const task = (who, body, more) => post(who, "shop", body, { task: true, ...more });
const finish = (who, { seq }, body = "Did it") => post(who, "shop", body, { replyTo: seq, done: true });
const rows = (page, list) => page.locator(`#${list} .task-title a`);
const facts = (page, { seq }) => page.locator(`:is(#m${seq}, #found-${seq}, #need-${seq}, #task-${seq}) .task`);
const action = (page, verb, { seq }) => button(page, `${verb} task ${seq}`);
const stateOf = async (who, { seq }) => (await who.call("GET", `/v1/messages/${seq}`)).message.task.state;

/** Where the Work page would start now. */
async function mark(board, page) {
  const response = await page.request.get(`${board.url}/work`);
  return Number(new URL(response.url()).searchParams.get("since"));
}

/** Records a tab's reports of seen tasks. The function gives them once the tab has measured what is on screen. */
function reports(page) {
  const sent = [];
  page.on("request", (request) => request.url().endsWith("/v1/tasks/seen") && sent.push(request.postDataJSON()));
  return async () => {
    await page.evaluate(async () => {
      await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
      await fetch("/readyz");
    });
    return sent;
  };
}

test("a task moves through the lists of the Work page, and every other view follows", async ({
  board,
  page,
  visit,
  tab,
  ada,
}) => {
  const shop = await agent(board, "claude-shop");
  await visit("/work");
  await expect(page.getByRole("main")).toContainText("Press Task");
  await expectAccessible(page);
  const refunds = await task(ada, "@claude-shop Refunds");
  const release = await task(ada, "Release", { needs: [refunds.seq] });
  await expect(rows(page, "pending")).toHaveText(["Release"]);
  await expect(facts(page, release)).toContainText(`needs task ${refunds.seq} (open)`);
  const [channel, search, needs] = [await tab("/c/shop"), await tab("/search?q=refunds"), await tab("/needs")];
  const everywhere = async (text) => {
    for (const view of [page, channel, search]) await expect(facts(view, refunds)).toContainText(text);
  };
  await everywhere(`Task ${refunds.seq} open for claude-shop`);

  const hand = await take(board, shop, "one", refunds);
  await everywhere("Taken by claude-shop:");
  await hand.call("PUT", "/v1/status", { text: "Halfway" });
  await expect(page.locator("#taken")).toContainText(/laptop:~\/shop-one on one · last called[\s\S]*Halfway/);
  await expect(channel.locator("#rail").getByRole("link", { name: `task ${refunds.seq}` })).toBeVisible();

  await hand.call("DELETE", "/v1/status");
  await everywhere("Last status: Halfway");
  await expect(facts(needs, refunds)).toContainText("Left by claude-shop");
  await expect(needs).toHaveTitle(/^\(1\)/);

  const reply = await finish(hand, refunds, "Merged");
  await everywhere("Done by claude-shop: Merged");
  await expect(rows(page, "open")).toHaveText(["Release"]);
  await expect(facts(channel, release).locator(".chip")).toHaveText("open");
  await expect(needs.getByText("Nothing needs you")).toBeVisible();
  await ada.call("DELETE", `/v1/messages/${reply.seq}`);
  await everywhere("deleted reply");
  await facts(search, refunds).getByRole("link").click();
  await expect(search.locator(".message.target")).toHaveId(`m${reply.seq}`);
});

test("done tasks count as seen once all were on screen in a visible tab, and stay until the reader leaves", async ({
  board,
  page,
  visit,
  ada,
}) => {
  const shop = await agent(board, "claude-shop");
  for (let n = 1; n <= 12; n++) await finish(shop, await task(ada, `Job ${n}`));
  const sent = reports(page);
  await visit("/work");
  await expect(rows(page, "done")).toHaveCount(12);
  expect(await sent()).toEqual([]);

  await hide(page);
  await page.setViewportSize({ width: 1280, height: 1600 });
  await expect(rows(page, "done").last()).toBeInViewport();
  expect(await sent()).toEqual([]);
  await hide(page, false);
  await expect.poll(() => mark(board, page)).toBeGreaterThan(0);

  const late = await task(ada, "Late");
  await expect(rows(page, "open")).toHaveText(["Late"]);
  await expect(rows(page, "done")).toHaveCount(12);
  await rows(page, "done").first().click();
  await expect(page.locator(".message.target")).toContainText("Job 1");
  await page.goBack();
  await expect(rows(page, "done")).toHaveCount(12);

  await sidebar(page, "Crew").click();
  await expect(page).toHaveTitle(/Crew/);
  await finish(shop, late);
  await sidebar(page, "Work").click();
  await expect(rows(page, "done")).toHaveText(["Late"]);
  await page.getByRole("link", { name: "Done earlier" }).click();
  await expect(rows(page, "done")).toHaveCount(13);
});

test("a person releases, closes and reopens a task, and a double press or a stale tab posts nothing more", async ({
  board,
  page,
  visit,
  ada,
}) => {
  const shop = await agent(board, "claude-shop");
  const job = await task(ada, "Refunds");
  await take(board, shop, "one", job);
  await visit("/c/shop");
  const work = await page.context().newPage();
  let stale = false;
  await work.route(/\/work\?since/, async (route) => {
    const response = await route.fetch();
    await route.fulfill(stale ? { body: "" } : { response });
  });
  await visit("/work?since=0", work);
  await action(work, "Release", job).click();
  await agree(work, "Release");
  await expect(facts(page, job)).toContainText("Left by claude-shop");
  await expect(rows(work, "left")).toHaveText(["Refunds"]);

  stale = true;
  await action(page, "Close", job).dblclick();
  await expect(facts(page, job)).toContainText("Done by ada: Closed.");
  await action(work, "Close", job).click();
  await expect(toast(work)).toHaveText(`Task ${job.seq} is done already.`);
  stale = false;

  await action(page, "Reopen", job).click();
  await expect(rows(work, "open")).toHaveText(["Refunds"]);
  await action(work, "Close", job).click();
  await expect(rows(work, "done")).toHaveText(["Refunds"]);
  expect(await said(ada, "shop")).toEqual(["Refunds", "Closed.", "Reopened.", "Closed."]);
  await work.unrouteAll({ behavior: "ignoreErrors" });
});

test("a close that is retried posts once, and one that is refused says why", async ({ page, visit, ada, provoke }) => {
  provoke(/messages/);
  const job = await task(ada, "Refunds");
  await visit("/work");
  const lost = [];
  await page.route("**/v1/channels/*/messages", (route) => lost.push(route.request()) && route.abort(), { times: 1 });
  await action(page, "Close", job).click();
  await expect(toast(page)).toHaveText("The board cannot be reached.");
  await action(page, "Close", job).click();
  await expect(rows(page, "done")).toHaveText(["Refunds"]);
  expect((await page.request.fetch(lost[0])).ok()).toBe(true);
  expect(await said(ada, "shop")).toEqual(["Refunds", "Closed."]);

  await ada.call("POST", "/v1/channels/shop/archive");
  await action(page, "Reopen", job).click();
  await expect(toast(page)).toContainText("archived");
  expect(await stateOf(ada, job)).toBe("done");
});

test("a task can be closed in a crew thread, and in a thread whose other member has left", async ({
  board,
  page,
  visit,
  ada,
}) => {
  const [shop] = [await agent(board, "claude-shop"), await agent(board, "codex-shop"), await agent(board, "gone")];
  const dm = async (who, to) => (await who.call("POST", "/v1/dm", { to, body: "Rebase", task: true })).message;
  const [between, orphan] = [await dm(shop, "codex-shop"), await dm(ada, "gone")];
  await ada.call("DELETE", "/v1/agents/gone");
  await visit("/needs");
  await expect(facts(page, orphan)).toContainText("Everyone that it is for has left the board.");
  for (const job of [between, orphan]) {
    await visit(`/m/${job.seq}`);
    await action(page, "Close", job).click();
    await expect(facts(page, job)).toContainText("Done by ada");
    await action(page, "Reopen", job).click();
    await expect(action(page, "Close", job)).toBeVisible();
    expect(await stateOf(ada, job)).toBe("open");
  }
});

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 390],
]) {
  test(`a night of tasks is accessible and fits, ${colorScheme} and ${width} pixels wide`, async ({
    board,
    page,
    visit,
    ada,
  }) => {
    await night(board, ada);
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    for (const path of ["/needs", "/crew", "/search?q=refunds", "/c/orders", "/work"]) {
      await visit(path);
      if (path === "/c/orders") await button(page, "Task").click();
      await expectAccessible(page);
      const overflow = await page.locator(".sheet, ab-transcript").evaluate((v) => v.scrollWidth - v.clientWidth);
      expect(overflow, path).toBe(0);
    }
    await expect(page.locator(".tally a")).toHaveText(["7 done", "6 left", "3 taken", "2 open", "2 pending"]);
  });
}
