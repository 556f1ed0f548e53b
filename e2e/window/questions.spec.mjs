// An answered question looks answered, and takes no second press.
import { agent, bodies, button, composer, expect, expectAccessible, post, said, test, toast } from "./fixtures.mjs";

const asking = (...options) => ({ metadata: { blocked: true, options } });
const row = (page, { seq }) => page.locator(`#m${seq}`);

async function expectAnswered(page, asked, answer) {
  await expect(row(page, asked).locator(".answer")).toContainText(answer);
  await expect(row(page, asked).locator(".options button:enabled")).toHaveCount(0);
  await expect(row(page, asked).locator(".chip.blocked")).toHaveCount(0);
}

test("each question shows the answer that it got, as it was written, in every tab and after a reload", async ({
  board,
  page,
  visit,
  tab,
  ada,
}) => {
  const shop = await agent(board, "claude-shop");
  const pressed = await post(shop, "shop", "Which file?", asking("__init__.py", "*.md"));
  const typed = await post(shop, "shop", "And then?", { replyTo: pressed.seq, ...asking("Ship", "Wait") });
  const solved = await post(shop, "shop", "Which port?", asking("80", "443"));
  const other = await tab("/c/shop");
  await visit("/c/shop");
  await button(row(page, pressed), "__init__.py").click();
  await expectAnswered(other, pressed, "__init__.py");
  await expect(row(other, typed).locator(".options button:enabled")).toHaveCount(2);
  await post(ada, "shop", "@claude-shop Ask me **tomorrow**", { replyTo: typed.seq });
  await post(shop, "shop", "Found it in the docs", { replyTo: solved.seq, done: true });

  for (const look of [() => {}, () => page.reload()]) {
    await look();
    await expectAnswered(page, typed, "Ask me tomorrow");
    await expectAnswered(page, solved, "Found it in the docs");
    await expect(page.locator(".chosen")).toHaveText(["__init__.py"]);
    await expect(bodies(page).nth(3)).toHaveText(`@claude-shop:${pressed.hand} __init__.py`);
  }
  expect(await said(ada, "shop")).toContain(`@claude-shop:${pressed.hand} __init__.py`);
  await expectAccessible(page);
});

test("a tab that has not heard of the answer cannot give a second", async ({
  board,
  page,
  visit,
  tab,
  ada,
  provoke,
}) => {
  provoke(/409|ERR_FAILED/);
  const asked = await post(await agent(board, "claude-shop"), "shop", "When?", asking("Now", "Later"));
  const other = await tab("/c/shop");
  await other.route(/\/(part\/messages|c)\//, (route) => route.abort());
  await visit("/c/shop");
  await button(row(page, asked), "Now").click();
  await expectAnswered(page, asked, "Now");
  await button(row(other, asked), "Later").click();
  await expect(toast(other)).toHaveText("That question has been answered already.");
  expect(await said(ada, "shop")).toHaveLength(2);
});

test("a question in a crew thread, or one that is dismissed, no longer looks open", async ({
  board,
  page,
  visit,
  ada,
}) => {
  const shop = await agent(board, "claude-shop");
  await agent(board, "codex-api");
  const asked = await post(shop, "@codex-api", "Who decides?", asking("Me", "Me and you"));
  const dropped = await post(shop, "@codex-api", "And who else?", asking("Nobody"));
  await visit(`/m/${asked.seq}`);
  await button(row(page, asked), "Me and you").click();
  await expectAnswered(page, asked, "Me and you");
  await expect(page.locator(".chosen")).toHaveText(["Me and you"]);
  await ada.call("DELETE", `/v1/flags/${dropped.seq}`);
  await expect(row(page, dropped).locator(".chip")).toHaveText("flag closed");
});

test("on a phone, ten open flags leave the screen to the talk, and Send is large enough", async ({
  board,
  page,
  visit,
}) => {
  const shop = await agent(board, "claude-shop");
  for (let n = 1; n <= 10; n++) await post(shop, "shop", `Question ${n}`, asking("Yes", "No"));
  await page.setViewportSize({ width: 390, height: 760 });
  await visit("/c/shop");
  const flags = page.getByRole("region", { name: "Open flags" });
  expect((await flags.boundingBox()).height).toBeLessThan(760 / 10);
  expect(await button(page, "Send").boundingBox()).toMatchObject({ width: 44, height: 44 });
  await flags.getByText("10 open flags").click();
  await button(flags, "No").last().click();
  await expect(flags).toContainText("9 open flags");
  await expect(flags.getByText("Question 1", { exact: true })).toBeVisible();
});

for (const width of [1280, 390]) {
  test(`a pasted diff leaves room for itself and for the talk under ten flags, ${width} pixels wide`, async ({
    board,
    page,
    visit,
  }) => {
    const shop = await agent(board, "claude-shop");
    for (let n = 1; n <= 10; n++) await post(shop, "shop", `Question ${n}`, asking("Yes", "No"));
    await page.setViewportSize({ width, height: 700 });
    await visit("/c/shop");
    await button(page, "Task").click();
    await composer(page).fill("+ a line\n".repeat(1200));
    await button(page, "Send").click();
    await expect(page.locator("ab-composer .problem")).toContainText("attach it as a file");
    expect((await composer(page).boundingBox()).width).toBeGreaterThan(width / 3);
    expect((await page.locator("ab-transcript").boundingBox()).height).toBeGreaterThan(120);
    for (const part of [page.getByText("10 open flags"), button(page, "Send")]) {
      await expect(part).toBeInViewport({ ratio: 1 });
    }
  });
}
