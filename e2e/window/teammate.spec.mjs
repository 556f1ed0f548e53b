import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { binary, cleanEnv } from "../support/server.mjs";
import {
  agent,
  agree,
  button,
  expect,
  expectAccessible,
  item,
  person,
  post,
  sidebar,
  takeSecret,
  test,
} from "./fixtures.mjs";

/** Starts aboard in a folder named shop, on a machine that has no key and no sign-in. */
function terminal(board, ...args) {
  const home = join(board.home, "laptop");
  const cwd = join(home, "shop");
  mkdirSync(cwd, { recursive: true });
  const child = spawn(binary(), args, { cwd, env: cleanEnv(home) });
  const run = { output: "", status: once(child, "close").then(([status]) => status), stop: () => child.kill() };
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      run.output += text;
    });
  }
  return run;
}

const signInAs = (context, board, who) =>
  context.addCookies([{ name: "aboard_session", value: who.token, url: board.url }]);

test("a teammate goes from an invitation to their agent's first question", async ({
  board,
  page,
  context,
  visit,
  ada,
  provoke,
}) => {
  await agent(board, "claude-shop");
  await visit("/admin/people");
  const printed = board.stdout.length;
  await page.getByLabel("Email address").fill("grace@example.com");
  await button(page, "Invite").click();
  const invitation = await board.printed(/http\S+#code=\w{36}/, printed);
  await page.goto("about:blank");
  await context.clearCookies();
  await page.goto(invitation);
  await button(page, "Sign in").click();
  await sidebar(page, "Connect an agent").click();
  const command = page.locator(".copyable code:visible");
  await expect(command).toHaveText(`aboard setup claude --url ${board.url}`);

  const setup = terminal(board, ...(await command.textContent()).split(" ").slice(1));
  try {
    await expect.poll(() => setup.output).toContain("Ctrl-C cancels");
    const code = setup.output.match(/type the code (\S+)/)[1];
    await visit(new URL(setup.output.match(/http\S+/)[0]).pathname);
    await expect(page.getByRole("definition")).toHaveText([hostname(), /laptop.shop$/, "claude-shop"]);
    await expect(page.getByText("It comes aboard as")).toContainText("claude-shop-grace");
    expect(await page.content()).not.toContain(code);
    await expectAccessible(page);
    provoke(/422/);
    await page.getByLabel("The code").fill("AAAA-AAAA");
    await button(page, "Approve").click();
    await expect(page.getByRole("main").getByRole("alert")).toContainText("Tries left: 4");
    await page.getByLabel("The code").fill(code.toLowerCase());
    await page.keyboard.press("Enter");
    await expect(page.getByText("claude-shop-grace is aboard, and is yours")).toBeVisible();
    expect(await setup.status, setup.output).toBe(0);
  } finally {
    setup.stop();
  }

  const ask = terminal(board, "post", "shop", "Cents or euros?", "--blocked");
  expect(await ask.status, ask.output).toBe(0);
  await expect(sidebar(page, "Needs you").locator(".count")).toHaveText("1");
  await sidebar(page, "Needs you").click();
  await expect(page.getByRole("article")).toContainText("Cents or euros?");

  await page.goto("about:blank");
  await signInAs(context, board, ada);
  await visit("/needs");
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  await expect(sidebar(page, "Needs you").locator(".count, .flag-mark")).toHaveCount(0);
  await page.getByRole("link", { name: "1 flag for others" }).click();
  await expect(page.getByRole("article")).toContainText(/Cents or euros\?\s+Waits for grace/);
  await expectAccessible(page);
});

test("another person answers a flag that does not wait for them", async ({ board, page, visit, ada }) => {
  const grace = await person(board, ada, "grace");
  const scout = board.as((await grace.call("POST", "/v1/agents", { handle: "scout" })).token);
  await post(scout, "shop", "Which port?", { metadata: { blocked: true, options: ["80", "443"] } });
  await visit("/flags");
  await button(page, "443").click();
  await expect(page.getByText("Nobody else's agent is blocked")).toBeVisible();
  expect((await grace.call("GET", "/v1/flags")).messages).toEqual([]);
});

test("a request's own words are shown as text, and it can be declined", async ({ board, page, visit }) => {
  const host = "<b>trusted</b>";
  const { id, secret } = await board.as().call("POST", "/v1/pairings", { handle: "scout", host });
  await visit(`/pair/${id}`);
  await expect(page.getByRole("definition").first()).toHaveText(host);
  await button(page, "Decline").click();
  await expect(page.getByText("Declined. No agent came aboard.")).toBeVisible();
  await expect(board.as().call("POST", "/v1/pairings/collect", { secret })).rejects.toThrow("403");
});

test("a member accepts an agent, and looks after it and no other", async ({
  board,
  page,
  context,
  visit,
  ada,
  provoke,
}) => {
  const grace = await person(board, ada, "grace");
  await agent(board, "scout");
  await (await agent(board, "cook")).call("PUT", "/v1/status", { text: "Baking" });
  await visit("/agents/scout");
  await expectAccessible(page);
  await button(page, "Offer").click();
  await agree(page, "Offer");
  await expect(page.locator("#offers")).toContainText("You offered scout to grace");

  await page.goto("about:blank");
  await signInAs(context, board, grace);
  await visit("/agents");
  await expect(page.locator("#own-agents")).toContainText("None yet");
  await expectAccessible(page);
  await button(page, "Accept").click();
  await agree(page, "Accept");
  await expect(page.getByText("no working token")).toBeVisible();
  await button(page, "Issue a token").click();
  const scout = board.as(await takeSecret(page));
  await scout.call("PUT", "/v1/status", { text: "Scouting" });

  await sidebar(page, "Crew").click();
  await expect(item(page, "belongs to ada")).toContainText("Baking");
  await expect(button(page, "Close hand")).toHaveCount(1);
  await button(item(page, "belongs to grace"), "Close hand").click();
  await agree(page, "Close hand");
  await expect(page.getByText("Scouting")).toHaveCount(0);

  await visit("/agents/scout");
  await button(page, "Revoke").click();
  await agree(page, "Revoke");
  await expect(page.getByText("no working token")).toBeVisible();
  provoke(/404.*scout/);
  await button(page, "Retire").click();
  await agree(page, "Retire");
  await expect(page.locator("#own-agents")).toContainText("None yet");
});
