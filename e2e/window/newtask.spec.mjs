// Making a task, in the composer and from a message.
import { agent, button, composer, expect, post, said, sidebar, stored, test, tool } from "./fixtures.mjs";

const toggle = (page) => button(page, "Task");
const needs = (page) => page.getByLabel("Needs tasks");
const problem = (page) => page.locator("ab-composer .problem");
const tasks = async (who) => (await who.call("GET", "/v1/tasks")).tasks;

test("the task toggle belongs to its draft, outlasts a reload and a cut network, and resets after sending", async ({
  board,
  page,
  visit,
  tab,
  ada,
  network,
}) => {
  await agent(board, "claude-shop");
  const first = await post(ada, "shop", "Migrate", { task: true });
  await visit("/c/shop");
  await toggle(page).click();
  await composer(page).fill("@claude-shop Release it");
  await needs(page).fill(`#${first.seq}`);
  await sidebar(page, "general").click();
  await expect(toggle(page)).toHaveAttribute("aria-pressed", "false");
  await page.goBack();
  await page.reload();
  const other = await tab("/c/shop");
  for (const view of [page, other]) {
    await expect(toggle(view)).toHaveAttribute("aria-pressed", "true");
    await expect(needs(view)).toHaveValue(`#${first.seq}`);
  }

  await network(false);
  await needs(page).press("Enter");
  await expect(page.locator("ab-composer .delayed")).toContainText(`task, needs #${first.seq}`);
  for (const view of [page, other]) await expect(toggle(view)).toHaveAttribute("aria-pressed", "false");
  await network(true);
  await composer(page).fill("Thanks");
  await composer(page).press("Enter");
  await expect.poll(() => said(ada, "shop")).toEqual(["Migrate", "@claude-shop Release it", "Thanks"]);
  expect((await tasks(ada)).map(({ task }) => task)).toEqual([
    { state: "open" },
    { state: "pending", for: ["claude-shop"], needs: [first.seq] },
  ]);
});

test("a task that is refused comes back whole, with the reason", async ({ page, visit, ada, provoke }) => {
  provoke(/messages/);
  const first = await post(ada, "shop", "Migrate", { task: true });
  await visit("/c/shop");
  await toggle(page).click();
  await composer(page).fill("Release");
  for (const [typed, reason] of [
    ["the migration", "by their numbers"],
    [`${first.seq}, 999`, "There is no task 999."],
  ]) {
    await needs(page).fill(typed);
    await button(page, "Send").click();
    await expect(problem(page)).toContainText(reason);
    await expect(composer(page)).toHaveValue("Release");
    await expect(needs(page)).toHaveValue(typed);
  }
  await needs(page).fill(`task ${first.seq}`);
  await button(page, "Send").click();
  await expect.poll(async () => (await tasks(ada)).map(({ task }) => task.needs)).toEqual([undefined, [first.seq]]);
});

test("a task from a message quotes it under what was typed, and is for nobody that the quotation tags", async ({
  board,
  page,
  visit,
  ada,
}) => {
  const shop = await agent(board, "claude-shop");
  await agent(board, "codex-shop");
  const report = await post(shop, "shop", "@codex-shop the refund test is flaky");
  await visit("/c/shop");
  await tool(page, report, "Reply");
  await page.keyboard.type("Fix this");
  await tool(page, report, "Make a task");
  await expect(toggle(page)).toHaveAttribute("aria-pressed", "true");
  await page.keyboard.type(" today");
  await tool(page, report, "Make a task");
  const body = "Fix this today\n\n> claude-shop wrote:\n> \n> \\@codex-shop the refund test is flaky";
  await expect(composer(page)).toHaveValue(body);
  await composer(page).press("Enter");
  await expect(page.locator("blockquote")).toContainText("@codex-shop the refund test is flaky");
  const [made] = await tasks(ada);
  expect([made.body, made.answers, made.task]).toEqual([body, report.seq, { state: "open" }]);
});

test("a redaction and a deletion reach the quotation in a draft, and leave the person's own words", async ({
  board,
  page,
  visit,
  ada,
}) => {
  const shop = await agent(board, "claude-shop");
  const report = await post(shop, "shop", "The word is open-sesame, and it leaked");
  await visit("/c/shop");
  await composer(page).fill("Rotate it");
  await tool(page, report, "Make a task");
  await expect(composer(page)).toHaveValue(/open-sesame/);
  await ada.call("POST", "/v1/redactions", { text: "open-sesame" });
  await expect(composer(page)).toHaveValue(/^Rotate it\n[\s\S]*The word is \[redacted\], and it leaked$/);
  expect(await stored(page)).not.toContain("open-sesame");

  await sidebar(page, "general").click();
  await expect(composer(page)).toHaveValue("");
  await ada.call("DELETE", `/v1/messages/${report.seq}`);
  await expect.poll(() => stored(page)).not.toContain("leaked");
  await page.goBack();
  await expect(composer(page)).toHaveValue("Rotate it");
});
