// What is deleted or redacted leaves every open page, chip and stored draft.
import { agent, bodies, button, composer, expect, hide, post, stored, test, toast, tool } from "./fixtures.mjs";

const text = (page) => page.getByRole("textbox", { name: "Text" });
const expectGone = (page, what) =>
  expect.poll(async () => (await page.content()) + (await stored(page))).not.toContain(what);

test("a redaction or a deletion reaches every open view, hidden or not", async ({ board, tab }) => {
  const shop = await agent(board, "claude-shop");
  const message = await post(shop, "shop", "The login is swordfish99, regrettably");
  const { memory } = await shop.call("POST", "/v1/memory", { title: "Login", text: "Use swordfish99 or haddock1234" });
  const tabs = [];
  for (const path of ["/c/shop", "/search?q=login", "/memory", `/memory/${memory.id}`]) tabs.push(await tab(path));
  await tool(tabs[0], message, "Reply");
  await expect(tabs[0].locator(".replying")).toContainText("swordfish99");
  for (const one of tabs) await expect(one.getByRole("main")).toContainText("swordfish99");
  for (const one of tabs) await hide(one);

  // The second is in no message.
  for (const secret of ["swordfish99", "haddock1234"]) {
    await shop.call("POST", "/v1/redactions", { text: secret });
    for (const one of tabs) await expectGone(one, secret);
  }
  await shop.call("DELETE", `/v1/messages/${message.seq}`);
  await shop.call("DELETE", `/v1/memory/${memory.id}`);
  for (const one of tabs) for (const words of ["regrettably", "[redacted] or"]) await expectGone(one, words);
  await tabs[0].reload();
  await expect(tabs[0].locator(".replying")).toHaveText("claude-shop: deleted message");
});

test("the stored edit of a page gives up what was redacted or forgotten, and keeps what was typed", async ({
  board,
  page,
  visit,
}) => {
  const shop = await agent(board, "claude-shop");
  const { memory } = await shop.call("POST", "/v1/memory", {
    title: "Login",
    text: "Use swordfish99 here\nSecond line",
  });
  await visit(`/memory/${memory.id}/edit`);
  await text(page).fill("Use swordfish99 here\nSecond line\nMy addition");
  await visit("/crew");
  await shop.call("POST", "/v1/redactions", { text: "swordfish99" });
  await expectGone(page, "swordfish99");
  await visit(`/memory/${memory.id}/edit`);
  await expect(text(page)).toHaveValue("Use [redacted] here\nSecond line\nMy addition");

  await shop.call("DELETE", `/v1/memory/${memory.id}`);
  await expectGone(page, "Second line");
  await expect(text(page)).toHaveValue("My addition");
  await page.getByLabel("Title").fill("Mine");
  await button(page, "Save").click();
  await expect(page.locator(".document")).toHaveText("My addition");
});

test("redacting a selection counts first, and masks the markdown behind it, in drafts too", async ({
  board,
  page,
  visit,
  tab,
  ada,
}) => {
  const shop = await agent(board, "claude-shop");
  const secret = "Xk7*pQ2*mZ9&amp;vLw4";
  const message = await post(shop, "shop", `> ${secret}`);
  await shop.call("POST", "/v1/memory", { text: `The code is ${secret}` });
  const other = await tab("/c/general");
  await composer(other).fill(`Who posted ${secret}?`);
  await visit("/c/shop");
  await expect(bodies(page)).toHaveText(["Xk7pQ2mZ9&vLw4"]);
  await bodies(page).locator("p").selectText();
  await tool(page, message, "Redact");
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("status")).toHaveText("It is in 1 message and 1 memory.");
  expect((await ada.call("GET", `/v1/messages/${message.seq}`)).message.body).toContain(secret);

  await button(dialog, "Redact").click();
  await expect(toast(page)).toContainText("1 message and 1 memory");
  await expect(bodies(page)).toHaveText(["[redacted]"]);
  await expect(composer(other)).toHaveValue("Who posted [redacted]?");
  for (const one of [page, other]) await expectGone(one, "Xk7");
});

test("a redaction that matches nothing says so, and the dialog opens clean after a refusal", async ({
  page,
  visit,
  provoke,
}) => {
  provoke(/422/);
  await visit("/settings");
  const dialog = page.getByRole("dialog");
  const find = async (wanted) => {
    await dialog.getByLabel("The exact text").fill(wanted);
    await button(dialog, "Find it").click();
  };
  await button(page, "Redact a text").click();
  await find("[redacted]");
  await expect(dialog.getByRole("alert")).toContainText("the mask itself");
  await button(dialog, "Cancel").click();
  await button(page, "Redact a text").click();
  await expect(dialog).not.toContainText("the mask itself");

  await find("nowhere to be found");
  await expect(dialog.getByRole("status")).toContainText("Nothing that you can read has that text");
  await button(dialog, "Redact anyway").click();
  await expect(toast(page)).toContainText("nothing there changed");
});
