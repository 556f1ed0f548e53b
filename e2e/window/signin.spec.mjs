import { startBoard } from "../support/server.mjs";
import {
  agent,
  agree,
  test as base,
  bodies,
  button,
  expect,
  expectAccessible,
  item,
  person,
  post,
  sidebar,
} from "./fixtures.mjs";
import { startSMTP } from "./smtp.mjs";

const test = base.extend({
  smtp: async ({ provoke: _ }, use) => {
    const smtp = await startSMTP();
    await use(smtp);
    smtp.close();
  },
  flags: async ({ smtp }, use) => use(["--smtp", smtp.url]),
});

async function emailedLink(smtp, to) {
  await expect.poll(() => smtp.links.get(to)).toBeTruthy();
  return smtp.links.get(to);
}

async function enter(page, link) {
  await page.goto(link);
  await page.getByRole("button", { name: "Sign in" }).click();
}

test("an emailed link survives a scanner, works once, and leads where the person was going", async ({
  board,
  page,
  context,
  smtp,
  provoke,
}) => {
  const { seq } = await post(await agent(board, "claude-shop"), "shop", "Look at this");
  await page.goto(`${board.url}/m/${seq}`);
  await expectAccessible(page);
  await page.getByLabel("Email address").fill("Ada@Example.com");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("status")).toContainText("on its way");
  const link = await emailedLink(smtp, "ada@example.com");

  const scanner = await context.newPage();
  await scanner.goto(link, { waitUntil: "networkidle" });
  await scanner.close();

  await enter(page, link);
  await expect(page.locator(".target")).toContainText("Look at this");
  expect(await context.cookies()).toMatchObject([{ httpOnly: true, sameSite: "Lax" }]);

  await sidebar(page, "ada").click();
  provoke(/401/);
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page).toHaveURL(/\/signin/);
  await enter(page, link);
  await expect(page.getByRole("alert")).toContainText("used or has expired");
  expect(board.stdout + board.stderr).not.toContain(link.split("#code=")[1]);
});

test("an invited member comes in by email, has no admin pages, and is put out on removal", async ({
  board,
  page,
  visit,
  browser,
  smtp,
  ada,
}) => {
  await post(ada, "general", "Welcome");
  await visit("/admin/people");
  await page.getByLabel("Email address").fill("grace@example.com");
  await page.getByRole("button", { name: "Invite" }).click();
  const row = page.getByRole("listitem").filter({ hasText: "grace" });
  await expect(row).toContainText("member");

  const guest = await (await browser.newContext()).newPage();
  await enter(guest, await emailedLink(smtp, "grace@example.com"));
  await expect(bodies(guest)).toHaveText(["Welcome"]);
  await expect(sidebar(guest, "Admin")).toHaveCount(0);
  expect((await guest.goto(`${board.url}/admin/audit`)).status()).toBe(403);

  await row.getByRole("button", { name: "Remove" }).click();
  await agree(page, "Remove");
  await expect(guest).toHaveURL(/\/signin/);
  await guest.context().close();
});

test("an invitation that bounces says so, and can be sent again", async ({ page, visit, smtp }) => {
  smtp.unknown.add("grace@example.com");
  await visit("/admin/people");
  await page.getByLabel("Email address").fill("grace@example.com");
  await button(page, "Invite").click();
  const row = item(page, "grace@example.com");
  await expect(row).toContainText(/invited.*was not sent.*550/s);
  smtp.unknown.clear();
  await button(row, "Resend").click();
  await expect(row).toContainText("The mail server took the invitation");
  expect(await emailedLink(smtp, "grace@example.com")).toContain("#code=");
});

test("an address is confirmed, or refused for the reason that it has", async ({ board, page, ada, smtp, provoke }) => {
  provoke(/409/);
  await person(board, ada, "grace");
  const confirm = async (email) => {
    await emailedLink(smtp, "grace@example.com");
    smtp.links.delete(email);
    await ada.call("PATCH", "/v1/me", { email });
    await page.goto(await emailedLink(smtp, email));
    await button(page, "Confirm this address").click();
  };
  await confirm("grace@example.com");
  await expect(page.getByRole("alert")).toContainText("Someone else on this server signs in with that address");
  await confirm("countess@example.com");
  await expect(page.getByRole("status")).toHaveText("From now on you sign in as countess@example.com.");
});

base(
  "two boards on one host each keep their sign-in, in a browser without URL.parse",
  async ({ board, page, context }) => {
    await context.addInitScript(() => delete URL.parse);
    const second = await startBoard();
    try {
      for (const { link } of [board, second]) {
        await enter(page, link);
        await expect(page).toHaveURL(/connect$/);
      }
      for (const { url } of [board, second]) {
        await page.goto(`${url}/crew`);
        await expect(page).toHaveTitle("Crew · aboard");
      }
    } finally {
      await page.close();
      await second.close();
    }
  },
);

base("a first visit gives a command with a working key, and shows the agent arriving", async ({ board, page }) => {
  await enter(page, board.link);
  await expect(page.getByText("Waiting for the first agent")).toBeVisible();
  await page.getByRole("button", { name: "Fill in a new key" }).click();
  await agree(page, "Fill in a new key");
  await expect(page.getByText("Copy it now")).toBeVisible();
  await page.getByLabel("Codex").check();
  const command = page.locator(".copyable code:visible");
  await expect(command).toHaveText(new RegExp(`^aboard setup codex --url ${board.url} --key abk_\\w{32}$`));

  await board.as((await command.textContent()).split(" ").at(-1)).call("POST", "/v1/join", { handle: "codex-shop" });
  await expect(page.locator("#arrivals")).toContainText("codex-shop is aboard");
  await expect(command).toContainText("abk_");
});

base("a person on two boards keeps each in its own tab", async ({ board, page, context, ada }) => {
  const theirs = board.signInLink("grace@example.com");
  await ada.call("POST", "/v1/invites", { email: "grace@example.com" });
  const { seq } = await post(ada, "general", "On the first board");
  const { id } = (await ada.call("GET", "/v1/whoami")).board;
  await context.clearCookies();
  await enter(page, theirs);
  await expect(page.getByRole("heading", { name: "Connect an agent" })).toBeVisible();

  const other = await context.newPage();
  await other.goto(`${board.url}/m/${seq}?board=${id}`);
  await expect(bodies(other)).toHaveText(["On the first board"]);
  await sidebar(page, "general").click();
  await page.getByRole("textbox").fill("On my own board");
  await page.keyboard.press("Enter");
  await expect(bodies(page)).toHaveText(["On my own board"]);
  await other.reload();
  await expect(bodies(other)).toHaveText(["On the first board"]);
});
