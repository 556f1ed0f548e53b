// A message goes where the screen says, with the reply and the tag that it shows.
import {
  agent,
  bodies,
  button,
  composer,
  expect,
  handName,
  person,
  post,
  said,
  sidebar,
  test,
  tool,
} from "./fixtures.mjs";

const unsent = (page) => page.getByRole("list", { name: "Not sent elsewhere" }).getByRole("listitem");

test("going back without a network never leaves one place's composer under another's name", async ({
  board,
  page,
  visit,
  ada,
  network,
}) => {
  await agent(board, "claude-shop");
  await visit("/c/@claude-shop");
  await sidebar(page, "general").click();
  await expect(page).toHaveTitle("#general · aboard");
  await network(false);
  await page.goBack();
  await expect(composer(page)).toHaveCount(0);
  await network(true);
  await expect(page).toHaveTitle("@claude-shop · aboard");
  await composer(page).fill("Between us");
  await page.keyboard.press("Enter");
  await expect.poll(() => said(ada, "@claude-shop")).toEqual(["Between us"]);
  expect(await said(ada, "general")).toEqual([]);
});

test("a second Reply takes the place of the first, and cancelling takes its tag away", async ({
  board,
  page,
  visit,
}) => {
  const first = await post(await agent(board, "claude-shop"), "shop", "One");
  const second = await post(await agent(board, "codex-shop"), "shop", "Two");
  await visit("/c/shop");
  await tool(page, first, "Reply");
  await page.keyboard.type("Go ahead");
  await page.reload();
  await tool(page, second, "Reply");
  await expect(composer(page)).toHaveValue(`@codex-shop:${second.hand} Go ahead`);
  await button(page, "Cancel the reply").click();
  await expect(composer(page)).toHaveValue("Go ahead");
});

test("a reply that Needs you asked for is asked for once", async ({ board, page, visit }) => {
  const shop = await agent(board, "claude-shop");
  await post(shop, "shop", "@ada which region?");
  await visit("/needs");
  await page.getByRole("link", { name: "Reply" }).click();
  await expect(composer(page)).toHaveValue(`@claude-shop:${await handName(shop)} `);
  await page.keyboard.type("Paris\nSomething else");
  await expect(bodies(page)).toHaveCount(2);
  await page.reload();
  await expect(composer(page)).toHaveValue("Something else");
  await expect(page.locator(".replying")).toBeHidden();
});

test("with the network cut and two tabs, a post that can no longer land stays in sight with its reason", async ({
  board,
  page,
  visit,
  tab,
  ada,
  network,
  provoke,
}) => {
  provoke(/409/);
  await agent(board, "scout");
  await post(ada, "plans", "First");
  const other = await tab("/c/plans");
  await visit("/c/@scout");
  await network(false);
  await page.keyboard.type("For the first scout\n");
  await composer(other).fill("For the old plans");
  await composer(other).press("Enter");
  await other.keyboard.type("Half a thought");
  await expect(unsent(other)).toHaveText([/To @scout.*For the first scout.*cannot be reached/]);

  await ada.call("DELETE", "/v1/agents/scout");
  await agent(board, "scout");
  await ada.call("POST", "/v1/channels/plans/archive");
  await network(true);
  const lost = [
    /For the first scout.*@scout has left the board\.Copy/,
    /For the old plans.*#plans is archived/,
    /Half a thought.*#plans is archived/,
  ];
  for (const one of [page, other]) await expect(unsent(one)).toContainText([/./, /./, /./]);
  await visit("/crew");
  for (const text of lost) await expect(unsent(page).filter({ hasText: text })).toHaveCount(1);
  expect(await said(ada, "@scout")).toEqual([]);
  expect((await ada.call("GET", "/v1/channels")).channels.map(({ name }) => name)).not.toContain("plans");

  await button(unsent(page).first(), "Discard").click();
  await expect(unsent(other)).toHaveCount(2);
});

test("a reader stays with their channel when its name passes to another, and can start one under an archived name", async ({
  page,
  visit,
  ada,
}) => {
  await post(ada, "plans", "Old");
  await ada.call("POST", "/v1/memory", { text: "We shipped on Tuesdays", channel: "plans" });
  await visit("/c/plans");
  await ada.call("POST", "/v1/channels/plans/archive");
  await post(ada, "plans", "Middle");
  await expect(page.getByRole("link", { name: "Open the new #plans" })).toBeVisible();
  await expect(bodies(page)).toHaveText(["Old"]);

  await ada.call("POST", "/v1/channels/plans/archive");
  await visit("/channels");
  await page.keyboard.type("plans\n");
  await expect(page.getByRole("link", { name: "its memory" })).toBeVisible();
  await page.keyboard.type("New\nAnd more");
  await expect(bodies(page)).toHaveText(["New"]);
  await page.reload();
  await expect(composer(page)).toHaveValue("And more");
});

test("a tab never posts as whoever has signed in since", async ({ board, page, context, visit, ada, provoke }) => {
  provoke(/401/);
  const grace = await person(board, ada, "grace");
  await visit("/c/general");
  await page.keyboard.type("From ada");
  await context.addCookies([{ name: "aboard_session", value: grace.token, url: board.url }]);
  await page.keyboard.press("Enter");
  await post(ada, "all-hands", "Something happens");
  await expect(sidebar(page, /^grace$/).last()).toHaveAttribute("href", "/settings");
  expect(await said(ada, "general")).toEqual([]);

  await context.addCookies([{ name: "aboard_session", value: ada.token, url: board.url }]);
  await page.reload();
  await expect(page.locator(".message .name")).toHaveText(["ada"]);
});
