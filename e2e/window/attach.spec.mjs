// Files in the composer belong to the view's draft, and are never lost or sent by halves.
import { agent, button, composer, expect, expectAccessible, post, said, sidebar, test } from "./fixtures.mjs";

const tray = (page) => page.getByRole("list", { name: "Files to send" }).getByRole("listitem");
const note = (page) => page.locator("ab-composer .problem");
const sent = (page) => page.locator("ab-transcript .file-name bdi");
const uploads = /\/v1\/files\?/;

async function pick(page, contents) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Attach files").click()]);
  await chooser.setFiles(
    Object.entries(contents).map(([name, text]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) })),
  );
}

/** Pastes or drops a file, with any texts by their types. */
function hand(target, how, name, texts = {}) {
  return target.evaluate(
    (element, [how, name, texts]) => {
      const data = new DataTransfer();
      data.items.add(new File(["some text"], name));
      for (const [type, text] of Object.entries(texts)) data.setData(type, text);
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      element.dispatchEvent(how === "paste" ? new ClipboardEvent(how, init) : new DragEvent(how, init));
    },
    [how, name, texts],
  );
}

test("up to five files are pasted, dropped or picked, and sent with no text", async ({ page, visit }) => {
  await visit("/c/general");
  await hand(composer(page), "paste", "cells.png", { "text/html": "<td>1</td>", "text/plain": "1" });
  await hand(composer(page), "paste", "pasted");
  await hand(page.locator("ab-transcript"), "drop", "dropped");
  await pick(page, { a: "1", b: "2", c: "3", d: "4" });
  await expect(note(page)).toHaveText("A message takes at most 5 files. Left out: d.");
  await expect(tray(page)).toContainText(["pastedReady", "droppedReady", "aReady", "bReady", "cReady"]);
  await expectAccessible(page);
  await button(page, "Remove b").click();
  await button(page, "Send").click();
  await expect(sent(page)).toHaveText(["pasted", "dropped", "a", "c"]);
  await page.reload();
  await expect(sent(page)).toHaveCount(4);
  await expect(tray(page)).toHaveCount(0);
});

test("an upload stays with its own channel through navigation and a reload", async ({ page, visit, ada, provoke }) => {
  provoke(/ERR_ABORTED/);
  await visit("/c/general");
  const slow = Promise.withResolvers();
  await page.route(
    uploads,
    (route) => route.request().url().includes("slow") && slow.promise.then(() => route.continue()),
  );
  await pick(page, { "slow.log": "one", "never.log": "two" });
  await composer(page).fill("Here they are");
  await composer(page).press("Enter");
  await expect(note(page)).toContainText("a file was still uploading");
  await sidebar(page, "all-hands").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("#all-hands");
  slow.resolve();
  await expect.poll(() => page.evaluate(() => JSON.stringify({ ...sessionStorage }))).toMatch(/slow\.log\W+id/);
  await expect(tray(page)).toHaveCount(0);
  await sidebar(page, "general").click();
  await expect(tray(page)).toContainText(["slow.logReady", "never.logUploading…"]);

  await page.reload();
  await expect(tray(page)).toContainText(["slow.logReady", "did not finish in this page. Attach it again."]);
  await button(page, "Send").click();
  await expect(note(page)).toContainText("a file is not attached");
  await button(page, "Remove never.log").click();
  await button(page, "Send").click();
  await expect(sent(page)).toHaveText(["slow.log"]);
  expect(await said(ada, "general")).toEqual(["Here they are"]);
});

test.describe(() => {
  test.use({ flags: ["--file-quota", "1"] });

  test("a refused file says why, and one with a credential can go anyway", async ({ page, visit, provoke }) => {
    provoke(/status of 4\d\d/);
    await visit("/c/general");
    await pick(page, { "huge.log": Buffer.alloc((10 << 20) + 1), "empty.log": "", "big.log": "a\n".repeat(1 << 20) });
    await expect(tray(page).locator("span")).toHaveText([
      /^Not attached. A file is at most 10 MiB/,
      "Not attached. The file is empty.",
      /^Not attached. The board's files would take more than its quota of 1 MiB/,
    ]);
    for (const name of ["huge.log", "empty.log", "big.log"]) await button(page, `Remove ${name}`).click();
    await pick(page, { "env.txt": `TOKEN=ghp_${"a1B2".repeat(9)}` });
    await expect(tray(page).locator("span")).toHaveText(/holds a credential .* so it was not kept.$/);
    await button(page, "Attach anyway").click();
    await expect(tray(page)).toContainText(["Ready"]);
    await button(page, "Send").click();
    await expect(sent(page)).toHaveText(["env.txt"]);
  });
});

test("files come back with a refused post, and go with an unsent one", async ({
  board,
  page,
  visit,
  network,
  provoke,
}) => {
  provoke(/status of 4\d\d/);
  await post(await agent(board, "claude-shop"), "shop", "Hello");
  await visit("/c/shop");
  await pick(page, { "a.log": "one" });
  await expect(tray(page)).toContainText(["Ready"]);
  await composer(page).fill(`ghp_${"a1B2".repeat(9)}`);
  await composer(page).press("Enter");
  await expect(note(page)).toContainText("credential");
  await expect(tray(page)).toContainText(["a.logReady"]);

  await network(false);
  await composer(page).fill("");
  await button(page, "Send").click();
  await expect(page.getByRole("list", { name: "Not sent yet" })).toContainText("a.logNot sent yet.");
  await pick(page, { "b.log": "two" });
  await expect(tray(page)).toContainText(["b.logNot attached. The board cannot be reached."]);
  await network(true);
  await expect(sent(page)).toHaveText(["a.log"]);
  await button(page, "Try again").click();
  await expect(tray(page)).toContainText(["b.logReady"]);
});

test("a post whose file has gone elsewhere says which file that is", async ({ page, visit, ada, provoke }) => {
  provoke(/status of 4\d\d/);
  await visit("/c/general");
  const [answer] = await Promise.all([page.waitForResponse(uploads), pick(page, { "gone.log": "one" })]);
  await post(ada, "all-hands", "Taken", { files: [(await answer.json()).file.id] });
  await pick(page, { "kept.log": "two" });
  await expect(tray(page)).toContainText(["Ready", "Ready"]);
  await button(page, "Send").click();
  await expect(tray(page)).toContainText(["gone.logThe board no longer has it", "kept.logReady"]);
});
