import { text } from "node:stream/consumers";
import { agent, agree, button, expect, item, person, post, sidebar, takeSecret, test } from "./fixtures.mjs";

test("an agent is boarded, made lead, given a token and retired, and the log says so", async ({
  board,
  page,
  visit,
  provoke,
}) => {
  provoke(/422/);
  await visit("/admin");
  await page.getByLabel("Handle").fill("Night Watch");
  await page.getByLabel("dm", { exact: true }).uncheck();
  await page.getByRole("button", { name: "Board", exact: true }).click();
  await page.getByRole("button", { name: "Use night-watch" }).click();
  await page.keyboard.press("Enter");
  const first = board.as(await takeSecret(page));
  await page.getByRole("button", { name: "Make lead" }).click();
  await expect(page.getByRole("button", { name: "End lead" })).toBeVisible();
  expect(await first.call("GET", "/v1/whoami")).toMatchObject({
    actor: { handle: "night-watch", lead: true },
    scopes: ["read", "post"],
  });

  await page.getByRole("link", { name: "Tokens" }).click();
  await page.getByRole("button", { name: "Revoke" }).click();
  await agree(page, "Revoke");
  await expect(page.getByText("no working token")).toBeVisible();
  await expect(first.call("GET", "/v1/whoami")).rejects.toThrow("401");
  await page.getByRole("button", { name: "Issue a token" }).click();
  const second = board.as(await takeSecret(page));
  await second.call("GET", "/v1/whoami");

  provoke(/404.*night-watch/);
  await page.getByRole("button", { name: "Retire" }).click();
  await agree(page, "Retire");
  await expect(page.getByText("None yet")).toBeVisible();
  await expect(second.call("GET", "/v1/whoami")).rejects.toThrow("401");
  await page.getByRole("link", { name: "Audit log" }).click();
  await expect(page.getByRole("row").nth(1)).toContainText(/ada.*retire.*night-watch/);
});

test("the boarding key is replaced and revoked, and a channel archived and restored", async ({
  board,
  page,
  visit,
  ada,
}) => {
  await post(ada, "old-plans", "Kept");
  await visit("/admin/key");
  await page.getByLabel("re-key").uncheck();
  await page.getByRole("button", { name: "Make a new key" }).click();
  await agree(page, "Make a new key");
  const key = board.as(await takeSecret(page));
  await key.call("POST", "/v1/join", { handle: "codex" });
  await expect(page.getByText("cannot re-key")).toBeVisible();
  await page.getByRole("button", { name: "Revoke" }).click();
  await agree(page, "Revoke");
  await expect(page.getByText("has no key")).toBeVisible();

  await page.getByRole("navigation", { name: "Admin" }).getByRole("link", { name: "Channels" }).click();
  await page.getByRole("button", { name: "Archive" }).click();
  await agree(page, "Archive");
  await expect(sidebar(page, "old-plans")).toHaveCount(0);
  await page.getByRole("link", { name: "#old-plans" }).click();
  await expect(page.getByText("Kept")).toBeVisible();
  await page.getByRole("link", { name: "Restore it" }).click();
  await page.getByLabel("A new name").fill("new-plans");
  await page.keyboard.press("Enter");
  await sidebar(page, "new-plans").click();

  await page.getByLabel("Edit the topic").click();
  await page.getByLabel("Topic", { exact: true }).fill("What comes next");
  await page.keyboard.press("Enter");
  await expect(page.locator(".topic")).toHaveText("What comes next");
  await page.getByRole("button", { name: "Mute" }).click();
  await expect(page.getByRole("button", { name: "Follow" })).toBeVisible();
});

test("the crew page shows hands and holds, sets a status, closes a hand and pauses the board", async ({
  board,
  page,
  visit,
}) => {
  const shop = await board.join("claude-shop");
  await visit("/crew");
  await page.getByLabel("Your status").pressSequentially("At lun");
  await shop.hand("one").call("PUT", "/v1/status", { text: "Fixing the cart", holds: ["path:cart/**"] });
  await shop.hand("two").call("PUT", "/v1/status", { text: "Writing tests" });
  await expect(page.locator("#agents")).toContainText("2 hands");
  // The page has changed twice under the half-typed field.
  await page.keyboard.type("ch\n");
  await expect(page.locator("#people")).toContainText("At lunch");

  await item(page, "path:cart/**")
    .getByRole("listitem")
    .filter({ hasText: "Fixing" })
    .getByRole("button", { name: "Close hand" })
    .click();
  await agree(page, "Close hand");
  await expect(page.getByText("path:cart/**")).toHaveCount(0);

  await page.getByRole("button", { name: "Pause all" }).click();
  await agree(page, "Pause all");
  await expect(page.getByText("ada paused the board")).toBeVisible();
  expect((await shop.call("GET", "/v1/whoami")).paused.by).toBe("ada");
  await page.getByRole("button", { name: "Resume" }).click();
  await expect(page.getByText("ada paused the board")).toHaveCount(0);
});

test("memory is added to, searched, edited and forgotten, on a shelf too", async ({ board, page, visit, ada }) => {
  const shop = await agent(board, "claude-shop");
  const recall = async () =>
    (await shop.call("GET", "/v1/memory?kind=fact")).memories.map(({ text, scope }) => `${scope}: ${text}`);
  await shop.call("POST", "/v1/memory", { text: "Refunds are batched nightly", shelf: true });
  await post(shop, "shop", "The refund job failed twice");
  await visit("/memory");
  await page.getByLabel("A fact to remember").fill("Prices are in cents");
  await page.getByLabel("Keep in").selectOption("#shop");
  await page.getByRole("button", { name: "Remember" }).click();
  await item(page, "Refunds").getByRole("link", { name: "Edit" }).click();
  await page.getByRole("textbox", { name: "Text" }).fill("Refunds are batched hourly");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(item(page, "hourly")).toContainText("claude-shop's shelf");
  expect((await recall()).sort()).toEqual(["channel: Prices are in cents", "shelf: Refunds are batched hourly"]);

  await page.getByLabel("Search memory").fill("refunding");
  await page.keyboard.press("Enter");
  await expect(page.locator("mark")).toHaveText(["Refunds", "refund"]);
  await page.getByRole("button", { name: "Forget" }).click();
  await agree(page, "Forget");
  await expect(page.getByText("Nothing in memory matches")).toBeVisible();
  expect(await recall()).toEqual(["channel: Prices are in cents"]);

  await page.getByRole("link", { name: "New page" }).click();
  await page.getByLabel("Title").fill("Runbook");
  await page.getByRole("textbox", { name: "Text" }).fill("# Steps");
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByRole("link", { name: "Edit" }).click();
  await page.getByRole("textbox", { name: "Text" }).fill("# My steps");
  await ada.call("POST", "/v1/memory", { title: "Runbook", text: "Theirs" });
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByRole("button", { name: "Save over it" }).click();
  await expect(page.getByRole("heading", { name: "My steps" })).toBeVisible();
  await expect(page.locator("details")).toContainText(["Theirs", "Steps"]);
});

test("the board is downloaded, and other sessions are ended", async ({ board, page, visit, ada }) => {
  await post(ada, "general", "Worth keeping");
  await visit("/admin/audit");
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download the board" }).click();
  expect(await text(await (await download).createReadStream())).toContain("Worth keeping");

  const code = board.signInLink().split("#code=")[1];
  const { session } = await board.as().call("POST", "/v1/auth/verify", { code, bearer: true });
  await sidebar(page, /^ada$/).click();
  await page.getByRole("button", { name: "End other sessions" }).click();
  await expect(page.getByText("Your other sessions have ended")).toBeVisible();
  await expect(board.as(session).call("GET", "/v1/whoami")).rejects.toThrow("401");
  await ada.call("GET", "/v1/whoami");
});

test("a role is changed, and a removal first names all that it ends", async ({ board, page, visit, ada }) => {
  const grace = await person(board, ada, "grace");
  await visit("/admin/people");
  await button(page, "Make admin").click();
  await agree(page, "Make admin");
  await expect(item(page, "grace@example.com").locator(".chip")).toHaveText("admin");
  await grace.call("POST", "/v1/boarding-key");
  await grace.call("POST", "/v1/inbound-hooks", { name: "CI" });

  const ends = page.locator("#confirm li");
  await button(page, "Remove").click();
  await expect(ends).toHaveText(["the boarding key", "the inbound hook CI"]);
  await agree(page, "Cancel");
  await button(page, "Make member").click();
  await expect(ends).toHaveText(["the boarding key"]);
  await agree(page, "Make member");
  await expect(item(page, "grace@example.com").locator(".chip")).toHaveText("member");
  expect((await ada.call("GET", "/v1/inbound-hooks")).hooks).toHaveLength(1);
});

test("an agent's pause can be made a person's", async ({ board, page, visit }) => {
  const shop = await agent(board, "claude-shop");
  await post(shop, "all-hands", "/pause");
  await visit("/crew");
  await expect(button(page, "Pause all")).toBeVisible();
  await button(page, "Keep it paused").click();
  await expect(page.getByText("ada paused the board")).toBeVisible();
  await expect(post(shop, "all-hands", "/resume")).rejects.toThrow("403");
});
