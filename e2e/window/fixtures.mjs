// Each test has a board of its own, and fails on anything that a page reports as an error.
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";
import { startBoard } from "../support/server.mjs";

export { expect };

export const test = base.extend({
  flags: [[], { option: true }],

  board: async ({ flags, context }, use) => {
    const board = await startBoard({ flags });
    await use(board);
    await Promise.all(context.pages().map((page) => page.close()));
    await board.close();
  },

  /** Call with a pattern for each failed request that the test means to cause, since the browser logs those too. */
  provoke: [
    async ({ context }, use) => {
      const errors = [];
      const meant = [];
      context.on("weberror", (error) => errors.push(error.error().stack));
      context.on(
        "dialog",
        (dialog) => errors.push(`a script opened a dialog: ${dialog.message()}`) && dialog.dismiss(),
      );
      context.on(
        "console",
        (message) => message.type() === "error" && errors.push(`${message.text()} ${message.location().url}`),
      );
      await use((pattern) => meant.push(pattern));
      const wasMeant = (error) =>
        error.startsWith("Failed to load resource") && meant.some((pattern) => pattern.test(error));
      expect(errors.filter((error) => !wasMeant(error))).toEqual([]);
    },
    { auto: true },
  ],

  /** The owner's API caller. The browser is signed in as the same person, and opens paths with `visit`. */
  ada: async ({ board, context }, use) => {
    const ada = await board.owner();
    await context.addCookies([{ name: "aboard_session", value: ada.token, url: board.url }]);
    await use(ada);
  },

  /** Opens a path in another tab. */
  tab: async ({ context, visit }, use) => {
    await use(async (path) => {
      const tab = await context.newPage();
      await visit(path, tab);
      return tab;
    });
  },

  /** Goes offline, or back online. An open stream survives going offline, so the server restarts too. */
  network: async ({ board, context, page, provoke }, use) => {
    provoke(/net::ERR_/);
    await use(async (up) => {
      await context.setOffline(!up);
      if (!up) await board.restart();
      await expect(page.locator("body")).toHaveAttribute("data-link", up ? "up" : "down");
    });
  },

  visit: async ({ board, page, ada: _ }, use) => {
    await use(async (path, tab = page) => {
      await tab.goto(board.url + path);
      await expect(tab.locator("body")).toHaveAttribute("data-link", "up");
    });
  },
});

export const post = async (who, channel, body, more) =>
  (await who.call("POST", `/v1/channels/${channel}/messages`, { body, ...more })).message;

/** Boards an agent that has dealt with its welcome. */
export async function agent(board, handle) {
  const caller = await board.join(handle);
  await caller.call("POST", "/v1/inbox", { ack: true });
  return caller;
}

export const handName = async (caller) => (await caller.call("GET", "/v1/whoami")).hand.name;

export const bodies = (page) => page.locator("ab-transcript .prose");
export const composer = (page) => page.locator("ab-composer textarea");
export const sidebar = (page, name) => page.getByRole("navigation", { name: "Board" }).getByRole("link", { name });
export const agree = (page, name) => page.locator("#confirm").getByRole("button", { name }).click();

/** A headless browser never hides a tab, so this tells the page that it has. */
export function hide(page, hidden = true) {
  return page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);
}

export async function expectAccessible(page) {
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ["violations"] })
    .analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(
    serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target}: ${node.failureSummary}`)),
    page.url(),
  ).toEqual([]);
}

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const toast = (page) => page.locator("#toasts");
export const item = (page, hasText) => page.getByRole("main").getByRole("listitem").filter({ hasText });
export const said = async (who, channel) =>
  (await who.call("GET", `/v1/channels/${channel}/messages?after=0&limit=200`)).messages
    .filter((message) => !message.via)
    .map((message) => message.body);

/** Presses one of a message's tools, which show only under the pointer. */
export async function tool(page, message, name) {
  await page.locator(`#m${message.seq}`).hover();
  await button(page.locator(`#m${message.seq}`), name).click();
}

/** Posts "Line 1" and so on in #shop. `body` can change a line's text. */
export async function lines(who, from, to, body = (_, text) => text) {
  const posted = [];
  for (let n = from; n <= to; n++) posted.push(await post(who, "shop", body(n, `Line ${n}`)));
  return posted;
}

export const line = (page, n) => page.getByText(`Line ${n}`, { exact: true });

/** Invites a person, and gives their caller. */
export async function person(board, ada, handle, role) {
  await ada.call("POST", "/v1/invites", { email: `${handle}@example.com`, role });
  const code = board.signInLink(`${handle}@example.com`).split("#code=")[1];
  return board.as((await board.as().call("POST", "/v1/auth/verify", { code, bearer: true })).session);
}

/** Takes a secret from the dialog that shows it, and checks that it then leaves the page. */
export async function takeSecret(page) {
  const dialog = page.getByRole("dialog", { name: "Shown only once" });
  const secret = await dialog.locator(".copyable code").first().textContent();
  await button(dialog, "Done").click();
  await expect.poll(() => page.content()).not.toContain(secret);
  return secret;
}

/** All that the browser keeps for a tab, as text. */
export const stored = (page) => page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }]));
