import { button, expect, expectAccessible, stored, takeSecret, test } from "./fixtures.mjs";

/** The squares that a canvas shows, as rows in which 1 is dark. */
const squares = (canvas) => {
  const { width, height } = canvas;
  const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
  const row = (y) => Array.from({ length: width }, (_, x) => (data[4 * (y * width + x) + 3] ? 1 : 0)).join("");
  return Array.from({ length: height }, (_, y) => row(y));
};

test("Settings shows a code on request, whose link signs in an app with its own cookies", async ({
  board,
  browser,
  page,
  visit,
}) => {
  await visit("/settings");
  expect(await page.content()).not.toContain("#code=");
  const answered = page.waitForResponse("**/v1/auth/link");
  await button(page, "Show a QR code").click();
  const { link, qr } = await (await answered).json();
  expect(await page.locator("ab-qr canvas").evaluate(squares)).toEqual(qr);
  await expect(page.locator("#reveal")).toContainText("own machine only");
  await expectAccessible(page);
  expect(await takeSecret(page)).toBe(link);
  await expect(page.locator("ab-qr")).toHaveCount(0);
  expect(await stored(page)).not.toContain(link.split("#code=")[1]);

  const app = await (await browser.newContext({ viewport: { width: 390, height: 844 } })).newPage();
  await app.goto(`${board.url}/settings`);
  await app.getByText("Paste a link").click();
  await expectAccessible(app);
  await app.getByLabel("Sign-in link").fill(board.url);
  await button(app, "Use this link").click();
  await expect(app.getByRole("alert")).toContainText("not a sign-in link");
  await app.getByLabel("Sign-in link").fill(` <${link}>. `);
  await button(app, "Use this link").click();
  await button(app, "Sign in").click();
  await expect(app.getByRole("main")).toContainText("You are ada");
  await app.context().close();
});

test.describe("with an address that a phone can reach", () => {
  test.use({ flags: ["--url", "http://board.test"] });

  test("the code leads there, with no warning", async ({ page, visit }) => {
    await visit("/settings");
    await button(page, "Show a QR code").click();
    await expect(page.locator("ab-qr canvas")).toBeVisible();
    await expect(page.locator("#reveal .out-of-reach")).toBeHidden();
    expect(await takeSecret(page)).toContain("http://board.test/signin#code=");
  });
});

test("the browser reads a manifest and icons for a home screen, before anyone signs in", async ({ board, page }) => {
  await page.goto(`${board.url}/signin`);
  const { url, errors, data } = await (await page.context().newCDPSession(page)).send("Page.getAppManifest");
  expect(errors).toEqual([]);
  const manifest = JSON.parse(data);
  expect(manifest).toMatchObject({ start_url: "/", display: "standalone" });
  const apple = await page.locator("[rel=apple-touch-icon]").getAttribute("href");
  for (const { src, sizes } of [...manifest.icons, { src: apple, sizes: "180x180" }]) {
    const size = await page.evaluate(async (address) => {
      const image = Object.assign(new Image(), { src: address });
      await image.decode();
      return `${image.width}x${image.height}`;
    }, new URL(src, url).href);
    expect(size).toBe(sizes);
  }
});
