import { agent, button, expect, expectAccessible, item, person, post, test } from "./fixtures.mjs";

const text = (page) => page.getByRole("textbox", { name: "Text" });
const both = (page) => page.getByRole("alert").locator("pre");

test("a save that would overwrite another's fact, page or topic shows both texts", async ({
  board,
  page,
  visit,
  ada,
}) => {
  const shop = await agent(board, "claude-shop");
  const { memory } = await shop.call("POST", "/v1/memory", { text: "Deploys are on Monday" });
  const fact = async () => (await ada.call("GET", `/v1/memory/${memory.id}`)).memory.text;
  await visit(`/memory/${memory.id}/edit`);
  await text(page).fill("Deploys are on Tuesday");
  await shop.call("PATCH", `/v1/memory/${memory.id}`, { text: "Deploys are frozen" });
  await page.reload();
  await button(page, "Save").click();
  await expect(both(page)).toHaveText(["Deploys are frozen", "Deploys are on Tuesday"]);
  await expectAccessible(page);
  expect(await fact()).toBe("Deploys are frozen");
  await button(page, "Save over it").click();
  await expect.poll(fact).toBe("Deploys are on Tuesday");

  await shop.call("POST", "/v1/memory", { title: "Runbook", text: "Theirs" });
  await visit("/memory/new");
  await page.getByLabel("Title").fill("runbook");
  await text(page).fill("Mine");
  await button(page, "Save").click();
  await expect(both(page)).toHaveText(["Theirs", "Mine"]);
  await button(page, "Save over it").click();
  await expect(page.locator(".document")).toHaveText("Mine");
  await expect(page.locator("main summary")).toContainText(["Version 1: Runbook"]);

  await visit("/c/shop");
  await page.getByLabel("Edit the topic").click();
  await page.getByLabel("Topic", { exact: true }).fill("Mine");
  await shop.call("PATCH", "/v1/channels/shop", { topic: "Theirs" });
  await page.keyboard.press("Enter");
  await expect(both(page)).toHaveText(["Theirs", "Mine"]);
  await button(page, "Keep theirs").click();
  await expect(page.getByLabel("Topic", { exact: true })).toHaveValue("Theirs");
});

test("an archived channel and a retired author can be searched, by keyboard too", async ({
  board,
  page,
  visit,
  ada,
}) => {
  const scout = await agent(board, "scout");
  await post(scout, "plans", "Refunds, said the scout");
  await post(ada, "general", "Refunds, said ada");
  await scout.call("POST", "/v1/memory", { text: "Kept in plans", channel: "plans" });
  await scout.call("POST", "/v1/memory", { text: "Kept on a shelf", shelf: true });
  await ada.call("POST", "/v1/channels/plans/archive");
  await ada.call("DELETE", "/v1/agents/scout");
  const found = page.locator("a.excerpt");

  for (const [query, menu] of [
    ["from=scout", "From"],
    ["in=plans", "In"],
  ]) {
    await visit(`/search?q=refunds&${query}`);
    await expect(page.getByLabel(menu, { exact: true }).locator("option:checked")).toHaveText(/scout|#plans/);
    await page.getByLabel("Search messages").fill("said");
    await page.keyboard.press("Enter");
    await expect(page).toHaveURL(/q=said/);
    await expect(found).toHaveText(["Refunds, said the scout"]);
  }
  await visit("/search?q=refunds");
  await page.getByLabel("From", { exact: true }).focus();
  for (const author of ["ada", "the scout"]) {
    await page.keyboard.press("ArrowDown");
    await expect(found).toHaveText([`Refunds, said ${author}`]);
  }

  await visit("/memory");
  await page.getByLabel("Place").selectOption("scout's shelf");
  await expect(item(page, "Kept")).toHaveText([/on a shelf/]);
  await page.getByLabel("Place").selectOption("#plans");
  await expect(item(page, "Kept")).toHaveText([/in plans/]);
  await expect(page.getByRole("link", { name: "Edit" })).toHaveCount(0);
});

test("a member is offered Edit only where it will be taken", async ({ board, page, context, visit, ada }) => {
  const grace = await person(board, ada, "grace");
  await ada.call("POST", "/v1/memory", { text: "Ada's fact" });
  await ada.call("POST", "/v1/memory", { title: "Ada's page", text: "Anyone may mend it" });
  await grace.call("POST", "/v1/memory", { text: "Grace's fact" });
  await context.addCookies([{ name: "aboard_session", value: grace.token, url: board.url }]);
  await visit("/memory");
  await expect(item(page, "'s").filter({ has: page.getByRole("link", { name: "Edit" }) })).toHaveText([
    /Grace's fact/,
    /Ada's page/,
  ]);
});
