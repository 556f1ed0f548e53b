// What sessions are doing, agents on call, and requests for approval.
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { agent, button, composer, expect, expectAccessible, handName, hide, post, sidebar, test } from "./fixtures.mjs";

const set = (hand, activity) => hand.call("PUT", "/v1/activity", { activity });

test("the crew and the sidebar show what each hand is doing, and an agent on call is not offline", async ({
  board,
  page,
  visit,
  tab,
}) => {
  const shop = await agent(board, "claude-shop");
  await post(shop, "@ada", "Hello");
  const crew = await tab("/crew");
  await visit("/c/@claude-shop");
  const headers = { authorization: `Bearer ${shop.token}`, "x-aboard-hand": "runner" };
  const runner = await fetch(`${board.url}/v1/stream?onCall=true`, { headers });
  await expect(sidebar(page, "claude-shop").getByRole("img", { name: "on call" })).toBeVisible();
  await expect(page.locator(".room .topic")).toHaveText("on call · private to you both");
  await expect(crew.locator("#agents")).toContainText("1 hand");
  await expect(crew.locator(".hands li", { hasText: "On call" })).toHaveCount(1);
  await composer(page).pressSequentially("@cl");
  await expect(page.getByRole("option")).toHaveText(["@claude-shopon call"]);
  await composer(page).pressSequentially("aude-shop:");
  await expect(page.getByRole("option")).toHaveText([`:${await handName(shop)}`]);

  await set(shop, "idle");
  await set(shop.hand("second"), "working");
  await expect(sidebar(page, "claude-shop")).toContainText("working");
  await set(shop.hand("third"), "waiting");
  await expect(sidebar(page, "claude-shop")).toContainText("waiting");
  for (const list of [crew.locator("#agents"), page.locator("#rail")]) {
    await expect
      .poll(async () => (await list.locator(".activity").allTextContents()).sort())
      .toEqual(["idle", "waiting for its user", "working"]);
  }
  await expectAccessible(crew);
  await runner.body.cancel();
  await expect(crew.locator("#agents")).not.toContainText(/on call/i);
});

test("a hidden tab counts a hand at a prompt when its time comes, with no event", async ({
  board,
  page,
  visit,
  provoke,
}) => {
  provoke(/net::ERR_/);
  const shop = await agent(board, "claude-shop");
  await page.clock.install();
  await visit("/needs");
  await hide(page);
  await set(shop, "waiting");
  await expect(page.locator("#sidebar")).toHaveAttribute("data-prompt-in");
  await expect(page).toHaveTitle(/^Needs you/);

  // The server's clock cannot be moved, so the wait's start is. The page hears nothing of the restart.
  await page.route("**/v1/stream*", (route) => route.abort());
  await board.stop();
  const database = new DatabaseSync(join(board.data, "aboard.db"));
  database.exec("UPDATE hands SET activity_at = activity_at - 120000000 WHERE activity = 'waiting'");
  database.close();
  await board.start();
  await page.clock.fastForward("02:01");
  await expect(page).toHaveTitle(/^\(1\) Needs you/);
  await expect(page.getByRole("article")).toContainText(/claude-shop:.*Waiting since/s);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true });
  const text = `curl https://example.com/${"a".repeat(300)} &&\n${"true &&\n".repeat(40)}rm -rf build`;
  const ask = (who) => who.call("POST", "/v1/approvals", { tool: "Bash", text });
  const stateOf = async (who, { seq }) => (await who.call("POST", `/v1/approvals/${seq}/wait`, {})).state;

  test("a request shows its whole command, with buttons far apart, and then its decision", async ({
    board,
    page,
    visit,
  }) => {
    const shop = await agent(board, "claude-shop");
    for (const [path, name, state] of [
      ["/needs", "Allow", "allowed"],
      ["/c/@claude-shop", "Deny", "denied"],
    ]) {
      const request = await ask(shop);
      await visit(path);
      const command = page.locator(".flagged pre");
      await expect(command).toHaveText(text);
      const hidden = (pre) => [pre.scrollWidth - pre.clientWidth, pre.scrollHeight - pre.clientHeight];
      expect(await command.evaluate(hidden)).toEqual([0, 0]);
      await expect(page.locator(".metadata, #flags [data-option]")).toHaveCount(0);
      const [allow, deny] = [await button(page, "Allow").boundingBox(), await button(page, "Deny").boundingBox()];
      expect(Math.min(allow.height, deny.height)).toBeGreaterThanOrEqual(48);
      expect(deny.x - allow.x - allow.width).toBeGreaterThanOrEqual(20);
      await expectAccessible(page);
      await button(page, name).tap();
      await expect(button(page, name)).toHaveCount(0);
      await expect.poll(() => stateOf(shop, request)).toBe(state);
    }
    await expect(page.locator(".verdict")).toHaveText(["Allowed by ada", "Denied by ada"]);
  });

  test("a request that is withdrawn, timed out or dismissed says so, and takes no press", async ({
    board,
    page,
    visit,
    ada,
  }) => {
    const shop = await agent(board, "claude-shop");
    const requests = [await ask(shop), await ask(shop), await ask(shop)];
    await visit("/c/@claude-shop");
    await expect(button(page, "Allow")).toHaveCount(3);
    const verdict = (n) => page.locator(`#m${requests[n].seq} .verdict`);
    await shop.call("DELETE", `/v1/approvals/${requests[0].seq}?reason=terminal`);
    await expect(verdict(0)).toHaveText("No longer asked. This was answered at the terminal.");
    await shop.call("DELETE", `/v1/approvals/${requests[1].seq}?reason=timeout`);
    await expect(verdict(1)).toContainText("Nobody answered here in time");
    await ada.call("DELETE", `/v1/flags/${requests[2].seq}`);
    await expect(verdict(2)).toHaveText("No longer asked.");
    await expect(page.locator("[data-option]")).toHaveCount(0);
  });
});
