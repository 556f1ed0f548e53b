// A person with a phone decides what a headless job of a real client may run.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { chromium } from "@playwright/test";
import { clients } from "./clients.mjs";
import { startMachine } from "./machine.mjs";

const { claude } = clients;

/** Opens Needs you at the width of a phone, signed in as the owner. */
async function openPhone(t, machine) {
  const executablePath = ["/usr/bin/chromium-headless-shell", "/usr/bin/chromium"].find(existsSync);
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true });
  page.setDefaultTimeout(150_000);
  await page.context().addCookies([{ name: "aboard_session", value: machine.owner.token, url: machine.board.url }]);
  await page.goto(`${machine.board.url}/needs`);
  return page;
}

test("claude runs the command that its owner allows from a phone, and not the one that is denied", async (t) => {
  const machine = await startMachine(t, claude);
  machine.write("~/.claude/settings.json", { permissions: { defaultMode: "default" } });
  machine.setup(claude);
  machine.env.ABOARD_APPROVALS = "1";
  const [phone, chat] = await Promise.all([openPhone(t, machine), machine.job(claude)]);

  /** Has the model call for a command, presses a button under it, and gives what the model is told. */
  const press = async (name, command, file) => {
    const result = chat.shell(command);
    const request = phone.locator("article").filter({ has: phone.locator("pre", { hasText: command }) });
    const button = request.getByRole("button", { name, exact: true });
    await button.waitFor();
    assert.ok(!existsSync(machine.path(file)), "it ran before the answer");
    await button.tap();
    return result;
  };

  assert.match(await press("Allow", "touch first && expr 6000 + 42", "first"), /6042/);
  assert.ok(existsSync(machine.path("first")));
  assert.match(await press("Deny", "touch second", "second"), /your user denied this on the board/);
  assert.ok(!existsSync(machine.path("second")));
  assert.equal(await chat.finish("Done."), "Done.");
});
