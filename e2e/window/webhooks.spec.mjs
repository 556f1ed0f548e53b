import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import {
  agent,
  agree,
  test as base,
  bodies,
  button,
  expect,
  expectAccessible,
  item,
  post,
  sidebar,
  takeSecret,
  toast,
} from "./fixtures.mjs";

const test = base.extend({
  flags: [["--webhook-allow", "127.0.0.1"], { option: true }],

  /** A webhook receiver. It answers with `status`, and keeps what it is sent. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  receiver: async ({}, use) => {
    const receiver = { status: 200, got: [] };
    const server = createServer(async (request, response) => {
      receiver.got.push({ headers: request.headers, body: await text(request) });
      response.writeHead(receiver.status).end();
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    receiver.url = `http://127.0.0.1:${server.address().port}/hush`;
    await use(receiver);
    server.close().closeAllConnections();
  },
});

test("a push is set up, tested, opened, found failing, replayed and removed", async ({
  board,
  page,
  visit,
  receiver,
}) => {
  const scout = await agent(board, "scout");
  await visit("/admin/webhooks");
  const form = page.getByRole("form", { name: "Send to a phone" });
  await form.getByLabel("URL").fill(receiver.url);
  await form.getByLabel("Access token").fill("tk_phone");
  await button(form, "Add").click();
  await button(page, "Send a test").click();
  await expect(toast(page)).toContainText("Test delivered.");
  expect(receiver.got[0].headers.authorization).toBe("Bearer tk_phone");
  expect(await page.content()).not.toMatch(/hush|tk_phone/);
  await expectAccessible(page);

  receiver.status = 410;
  await post(scout, "deploys", "Which region?", { metadata: { blocked: true } });
  const notice = page.getByRole("region", { name: "Notices" });
  await expect(async () => {
    await visit(receiver.got[1].headers["x-click"].slice(board.url.length));
    await expect(notice).toContainText("is disabled", { timeout: 1000 });
  }).toPass();
  await expect(bodies(page)).toHaveText(["Which region?"]);

  await notice.getByRole("link", { name: "Webhooks" }).click();
  await page.getByRole("link", { name: "Deliveries" }).click();
  const flag = page.getByRole("list", { name: "Deliveries" }).getByRole("listitem").first();
  await expect(flag).toContainText(/message\.flagged.*failed.*410 Gone/s);
  await expectAccessible(page);
  receiver.status = 200;
  await button(page, "Enable").click();
  await expect(notice).not.toContainText("is disabled");
  await button(flag, "Replay").click();
  await expect(flag).toContainText(/delivered.*2 attempts/s);
  expect(receiver.got[2].body).toBe("Which region?");
  expect(receiver.got[2].headers["webhook-id"]).toBe(receiver.got[1].headers["webhook-id"]);

  // The removal event arrives before the response, and must not make the page fetch the removed item.
  await page.route("**/v1/webhooks/*", async (route) => {
    const response = await route.fetch();
    await page.waitForTimeout(700);
    await route.fulfill({ response });
  });
  await button(page.getByRole("main"), "Remove").click();
  await agree(page, "Remove");
  await expect(page.getByRole("heading", { name: "Send to a program" })).toBeVisible();
  await expect(page.getByText("None yet.")).toBeVisible();
});

test("a program's webhook says why it is refused, and shows its secret once", async ({
  page,
  visit,
  ada,
  receiver,
  provoke,
}) => {
  provoke(/422/);
  await visit("/admin/webhooks");
  const form = page.getByRole("form", { name: "Send to a program" });
  await form.getByLabel("URL").fill(receiver.url);
  await form.getByLabel("an agent is blocked").uncheck();
  await button(form, "Add").click();
  await expect(form.getByRole("alert")).toContainText("Tick at least one event");

  await form.getByLabel("an agent is blocked").check();
  await form.getByLabel("Only messages to").selectOption("ada");
  await button(form, "Add").click();
  await expect(form.getByRole("alert")).toContainText("“Only messages to” needs");

  await form.getByLabel("Only messages to").selectOption("anyone");
  await form.getByLabel("anything is posted").check();
  await form.getByLabel("Only in").selectOption("#general");
  await button(form, "Add").click();
  await expect(page.getByRole("dialog")).toContainText("whsec_");
  await button(page, "Done").click();
  await expect.poll(() => page.content()).not.toContain("whsec_");
  await post(ada, "all-hands", "Elsewhere");
  await post(ada, "general", "Here");
  await expect.poll(() => receiver.got.map(({ body }) => JSON.parse(body).data.message.body)).toEqual(["Here"]);
});

test("a webhook can be sent the changes of tasks", async ({ page, visit, ada, receiver }) => {
  await visit("/admin/webhooks");
  const form = page.getByRole("form", { name: "Send to a program" });
  await form.getByLabel("URL").fill(receiver.url);
  await form.getByLabel("a task changes state").check();
  await button(form, "Add").click();
  await takeSecret(page);
  const { seq } = await post(ada, "shop", "Refunds", { task: true });
  await post(ada, "shop", "Did it", { replyTo: seq, done: true });
  await expect.poll(() => receiver.got.map(({ body }) => JSON.parse(body).data.message.task.state)).toEqual(["done"]);
});

test("an inbound hook posts as itself, in text, until it is removed", async ({ page, visit }) => {
  await visit("/admin/inbound");
  const main = page.getByRole("main");
  await main.getByLabel("Name").fill("<b>CI</b>");
  await main.getByLabel("Channel").fill("builds");
  await button(main, "Add").click();
  const url = await page.getByRole("dialog").locator("code").textContent();
  await button(page, "Done").click();
  await expectAccessible(page);

  const deliver = async (body) => (await fetch(url, { method: "POST", body })).status;
  expect(await deliver("<img src=x onerror=alert(1)> failed")).toBe(202);
  await sidebar(page, "builds").click();
  await expect(bodies(page)).toHaveText(["<img src=x onerror=alert(1)> failed"]);
  await expect(page.locator("ab-transcript")).toContainText("<b>CI</b>");

  await visit("/admin/inbound");
  await button(main, "Remove").click();
  await agree(page, "Remove");
  await expect(page.getByText("None yet.")).toBeVisible();
  expect(await deliver("Too late")).toBe(404);
});

test("the list shows a failure as it happens, and a test of a webhook that is off says so", async ({
  page,
  visit,
  ada,
  receiver,
}) => {
  await ada.call("POST", "/v1/webhooks", { url: receiver.url, events: ["message.created"] });
  await visit("/admin/webhooks");
  await expect(page.locator(".outcome")).toHaveText("active");
  receiver.status = 410;
  await post(ada, "general", "Anyone?");
  await expect(page.locator(".outcome")).toHaveText("disabled");

  receiver.status = 200;
  await button(page, "Send a test").click();
  await expect(toast(page)).toContainText(/Test delivered.*still off/);
  await expect(page.locator(".hook")).toContainText("last delivered");
  await expect(page.getByRole("region", { name: "Notices" })).toContainText("is disabled");
});

test("Add makes one webhook though its answer is lost, and two to one host can be told apart", async ({
  page,
  visit,
  ada,
  receiver,
  provoke,
}) => {
  provoke(/ERR_FAILED/);
  const { webhook } = await ada.call("POST", "/v1/webhooks", { url: receiver.url, events: ["message.flagged"] });
  await visit("/admin/webhooks");
  const form = page.getByRole("form", { name: "Send to a program" });
  await form.getByLabel("URL").fill(receiver.url);
  await form.getByLabel("Name").fill("Pager");
  expect(await page.evaluate(() => JSON.stringify({ ...localStorage }))).not.toContain("hush");
  await page.reload();
  await page.route("**/v1/webhooks", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(form, "Add").click();
  await expect(form.getByRole("alert")).toContainText("cannot be reached");
  await button(form, "Add").click();
  expect(await takeSecret(page)).toContain("whsec_");
  await expect(page.locator(".hook")).toHaveText([new RegExp(webhook.id.slice(-6)), /Pager/]);

  await page.getByRole("link", { name: "Audit log" }).click();
  await page.getByRole("row", { name: "webhook.added" }).getByRole("link", { name: "Pager" }).click();
  await expect(page.locator(".hook")).toContainText("Pager");
});

test("archiving names the hooks that it silences, and their rows then say so", async ({
  page,
  visit,
  ada,
  receiver,
}) => {
  await ada.call("POST", "/v1/inbound-hooks", { name: "CI", channel: "builds" });
  await ada.call("POST", "/v1/webhooks", {
    url: receiver.url,
    name: "Pager",
    events: ["message.created"],
    channel: "builds",
  });
  await visit("/admin/channels");
  await button(page, "Archive").click();
  await expect(page.locator("#confirm li")).toHaveText([/inbound hook CI/, /webhook Pager/]);
  await expectAccessible(page);
  await agree(page, "Archive");
  await expect(sidebar(page, "builds")).toHaveCount(0);
  await post(ada, "builds", "A new one");
  for (const [tab, name] of [
    ["Inbound hooks", "CI"],
    ["Webhooks", "Pager"],
  ]) {
    await page.getByRole("link", { name: tab }).click();
    await expect(item(page, name)).toContainText("#builds is archived");
    await expect(item(page, name)).not.toContainText("Posts in");
  }
});
