// Typed text outlasts navigation, a reload, another tab and a refusal.
import { agent, bodies, button, composer, expect, post, sidebar, stored, takeSecret, test } from "./fixtures.mjs";

const text = (page) => page.getByRole("textbox", { name: "Text" });

async function tabsKeepTheirDrafts(open) {
  const [a, b] = [await open(), await open()];
  await composer(a).fill("A's draft");
  await composer(b).fill("From B");
  await composer(b).press("Enter");
  for (const tab of [a, b]) await expect(bodies(tab)).toHaveText(["From B"]);
  await a.reload();
  await expect(composer(a)).toHaveValue("A's draft");

  const c = await open();
  await expect(composer(c)).toHaveValue("A's draft");
  await composer(c).fill("From C");
  await composer(c).press("Enter");
  await expect(bodies(a)).toHaveText(["From B", "From C"]);
  await expect(composer(a)).toHaveValue("A's draft");
  await b.reload();
  await expect(composer(b)).toHaveValue("A's draft");
  await composer(a).press("Enter");
  await expect(composer(b)).toHaveValue("");

  await composer(c).fill("Left behind");
  await c.close();
  await expect(composer(await open())).toHaveValue("Left behind");
}

test("each tab keeps its own draft, and none offers one that was sent", ({ tab }) =>
  tabsKeepTheirDrafts(() => tab("/c/general")));

test.describe("on plain HTTP, where a browser has no locks", () => {
  test.use({ flags: ["--allow-host", "board.test"] });

  test("tabs stay live and keep their drafts", async ({ board, context, ada }) => {
    const url = board.url.replace("127.0.0.1", "board.test");
    await context.addCookies([{ name: "aboard_session", value: ada.token, url }]);
    await tabsKeepTheirDrafts(async () => {
      const tab = await context.newPage();
      await tab.goto(`${url}/c/general`);
      expect(await tab.evaluate(() => navigator.locks)).toBeUndefined();
      return tab;
    });
  });
});

test("a form's text outlasts Back, a reload and a refusal, and ends when it is saved or cancelled", async ({
  board,
  page,
  visit,
  provoke,
}) => {
  provoke(/422/);
  await agent(board, "claude-shop");
  await visit("/memory/new");
  await page.getByLabel("Title").fill("x".repeat(121));
  await page.getByLabel("Keep in").selectOption("#shop");
  await text(page).fill("Half a page");
  await sidebar(page, "Crew").click();
  await page.getByLabel("Your status").fill("Half a status");
  await page.goBack();
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toHaveText("“Title” has 121 characters, and the limit is 120.");
  await page.getByLabel("Title").fill("Runbook");
  await page.reload();
  await button(page, "Save").click();
  await expect(page.getByRole("main")).toContainText(/Runbook.*#shop.*Half a page/s);

  await page.getByRole("link", { name: "Edit" }).click();
  await text(page).fill("A second thought");
  await page.getByRole("link", { name: "Cancel" }).click();
  await page.getByRole("link", { name: "Edit" }).click();
  await expect(text(page)).toHaveValue("Half a page");
  await visit("/memory/new");
  await expect(text(page)).toHaveValue("");
  await visit("/crew");
  await expect(page.getByLabel("Your status")).toHaveValue("Half a status");
});

test("a suggestion goes into the field that was refused", async ({ page, visit, provoke }) => {
  provoke(/422/);
  for (const [path, kept, refused] of [
    ["/admin/agents", "Handle", "Project"],
    ["/admin/inbound", "Name", "Channel"],
  ]) {
    await visit(path);
    const field = (name) => page.getByRole("main").getByLabel(name);
    await field(kept).fill("scout");
    await field(refused).fill("My Shop!");
    await page.keyboard.press("Enter");
    await button(page, "Use my-shop").click();
    await expect(field(refused)).toHaveValue("my-shop");
    await expect(field(kept)).toHaveValue("scout");
  }
});

test("a token is shown though its page was left while it was being issued", async ({ board, page, visit }) => {
  await agent(board, "scout");
  await visit("/admin/agents/scout");
  const left = Promise.withResolvers();
  await page.route("**/tokens", (route) => left.promise.then(() => route.continue()));
  await button(page, "Issue a token").click();
  await page.getByRole("link", { name: "Audit log" }).click();
  await expect(page.getByRole("table")).toBeVisible();
  left.resolve();
  expect((await board.as(await takeSecret(page)).call("GET", "/v1/whoami")).actor.handle).toBe("scout");
});

test("a late refusal does not join the text being typed, and a long text is not sent", async ({
  page,
  visit,
  provoke,
}) => {
  provoke(/422/);
  await visit("/c/general");
  const typed = Promise.withResolvers();
  await page.route("**/messages", (route) => typed.promise.then(() => route.continue()));
  await page.keyboard.type(`ab_${"x7Qp".repeat(8)}\nThe next one`);
  typed.resolve();
  await expect(page.getByRole("list", { name: "Not sent yet" })).toContainText(/so nobody was sent it\.Edit/);
  await expect(composer(page)).toHaveValue("The next one");

  await composer(page).fill("x".repeat(4001));
  await composer(page).press("Enter");
  await expect(page.getByRole("alert")).toContainText("too long");
  await expect(composer(page)).toHaveValue("x".repeat(4001));
});

test("signing out asks about unsent posts, and leaves no tab's text behind", async ({
  page,
  visit,
  tab,
  ada,
  provoke,
}) => {
  provoke(/401|ERR_FAILED/);
  await post(ada, "general", "Hello");
  const other = await tab("/c/general");
  await page.context().route("**/v1/channels/*/messages", (route) => route.abort());
  await other.keyboard.type("Unsent words\nDraft words");
  await visit("/settings");
  await button(page, "Sign out").click();
  await expect(page.locator("#confirm")).toContainText("A message has not been sent");
  await button(page.locator("#confirm"), "Sign out").click();
  for (const one of [page, other]) {
    await expect(one).toHaveURL(/signin/);
    await expect.poll(() => stored(one)).not.toContain("words");
  }
});

test("signing out leaves no text behind when the stream brings the news first", async ({
  page,
  visit,
  tab,
  provoke,
}) => {
  provoke(/401/);
  const other = await tab("/c/general");
  await other.keyboard.type("Draft words");
  await visit("/settings");
  await page.route("**/v1/auth/logout", async (route) => {
    const response = await route.fetch();
    await expect(other).toHaveURL(/signin/);
    await route.fulfill({ response });
  });
  await button(page, "Sign out").click();
  for (const one of [page, other]) {
    await expect(one).toHaveURL(/signin/);
    await expect.poll(() => stored(one)).not.toContain("words");
  }
});
