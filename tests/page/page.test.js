// `export --format html`.

import assert from "node:assert/strict";
import { test } from "node:test";

import { AWKWARD, awkward, example, exported, large, open } from "./support.js";

const clinic = exported(example, "html");

/** The numbers of the thoughts that can be seen, in the order of the page. */
function visible(page, selector = ".card") {
  return page.$$eval(selector, (cards) =>
    cards.filter((card) => card.checkVisibility()).map((card) => Number(card.id.replace("thought_", ""))),
  );
}

const FRUITFUL = [1, 9, 14, 16, 3, 10, 5, 12, 6, 11, 13, 15];

test("kept ideas come first, with their first tests", async (t) => {
  const { page } = await open(t, clinic);
  assert.deepEqual(await page.locator("h2").allTextContents(), ["Kept ideas", "Map"]);
  assert.equal(await page.locator("article .test:visible").count(), 3);
  assert.match(await page.locator("article").nth(1).innerText(), /Ticket instead of a date[^]*30 thyroid patients/);
});

test("the map folds, one thought or all", async (t) => {
  const { page } = await open(t, clinic);
  assert.deepEqual(await visible(page), FRUITFUL);
  await page.click("#thought_1 + details > summary");
  assert.deepEqual(await visible(page), [1, ...FRUITFUL.slice(4)]);
  await page.click("#fold");
  assert.deepEqual(await visible(page), [1, 3, 5, 6]);
  await page.click("#unfold");
  assert.deepEqual(await visible(page), [...FRUITFUL, 2, 4, 7, 8]);
});

test("a filter shows its matches with what led to them, and then gives the folds back", async (t) => {
  const { page } = await open(t, clinic);
  await page.click("#fold");
  await page.fill("#words", "ＰＨＡＲＭＡＣＹ répeat");
  assert.deepEqual(await visible(page), [1, 9, 14, 16]);
  assert.deepEqual(await visible(page, ".card:not(.context)"), [16]);
  assert.equal(await page.textContent("#count"), "1 of 16 thoughts");

  await page.fill("#words", "");
  await page.getByText("Dropped", { exact: true }).click();
  assert.deepEqual(await visible(page), [5, 12]);
  await page.fill("#words", "scaffolder");
  assert.deepEqual(await visible(page), []);
  await page.getByText("All", { exact: true }).click();
  assert.deepEqual(await visible(page), [4]);
  await page.fill("#words", "");
  assert.deepEqual(await visible(page), [1, 3, 5, 6]);
});

test("the keyboard alone filters, folds and follows a link", async (t) => {
  const { page } = await open(t, clinic);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("/", "Tab", "ArrowRight", "ArrowRight");
  assert.deepEqual(await visible(page, ".card:not(.context)"), [16, 10, 11]);
  await press("Tab", "Tab", "Tab", "Tab", "Tab", "Enter");
  assert.deepEqual(await visible(page), [1, 3, 10, 6, 11]);

  await press("/", "z", "z", "Shift+Tab", "Enter");
  assert.equal(await page.evaluate(() => document.activeElement.id), "thought_16");
  assert.deepEqual(await visible(page), FRUITFUL);
});

test("without scripts it still reads and folds", async (t) => {
  const { page } = await open(t, clinic, { javaScriptEnabled: false });
  assert.equal(await page.isVisible("#toolbar"), false);
  await page.click("#thought_1 + details > summary");
  assert.deepEqual(await visible(page), [1, ...FRUITFUL.slice(4)]);
});

test("markup in any text is shown as text", async (t) => {
  const { page } = await open(t, exported(awkward, "html"));
  for (const holder of ["article", ".card"]) {
    for (const part of [".content", ".mechanism", ".test .text", ".reason .text"]) {
      assert.deepEqual(await page.locator(`${holder} ${part}`).allTextContents(), AWKWARD);
    }
  }
  assert.deepEqual(await page.locator(".frame li").allTextContents(), AWKWARD);
  assert.equal(await page.title(), `</title>${AWKWARD[1]}`);
  assert.equal(await page.locator("img, .text *").count(), 0);
});

test("the policy would stop markup that got through", async (t) => {
  const markup = `<script>document.title = "ran"</script><img src="absent.png">`;
  const { page, complaints } = await open(t, clinic.replace("<main>", `<main>${markup}`));
  assert.notEqual(await page.title(), "ran");
  assert.match(complaints.splice(0).join("\n"), /^(?=[^]*script-src)(?=[^]*default-src 'none')/);
});

test("text has a contrast of 4.5 in light and in dark", async (t) => {
  const grounds = [];
  for (const colorScheme of ["light", "dark"]) {
    const { page } = await open(t, clinic, { colorScheme });
    const { ground, worst } = await page.evaluate(() => {
      const luminance = (colour) => {
        const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
        const [red, green, blue] = colour.match(/\d+/g).map((value) => linear(value / 255));
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
      };
      const behind = (element) => {
        const colour = getComputedStyle(element).backgroundColor;
        return colour.startsWith("rgba") ? behind(element.parentElement) : luminance(colour);
      };
      const ratios = [...document.querySelectorAll("body :not(script, input)")].map((element) => {
        const pair = [luminance(getComputedStyle(element).color), behind(element)];
        return (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05);
      });
      return { ground: behind(document.body), worst: Math.min(...ratios) };
    });
    assert.ok(worst >= 4.5, `${colorScheme}: ${worst}`);
    grounds.push(Math.round(ground));
  }
  assert.deepEqual(grounds, [1, 0]);
});

test("2,000 thoughts start mostly folded, are all there, and fit every width", async (t) => {
  const { page } = await open(t, exported(large(), "html"));
  assert.equal(await page.locator("article:visible").count(), 12);
  assert.equal((await visible(page)).length, 60);
  await page.fill("#words", "number 1999,");
  assert.deepEqual(await visible(page, ".card:not(.context)"), [1999]);
  await page.fill("#words", "");
  await page.click("#unfold");
  assert.equal(new Set(await visible(page)).size, 2000);
  for (const width of [320, 768, 1090, 1440]) {
    await page.setViewportSize({ width, height: 800 });
    const { wide, narrowest } = await page.evaluate(() => ({
      wide: document.documentElement.scrollWidth,
      narrowest: Math.min(...[...document.querySelectorAll(".card")].map((card) => card.offsetWidth)),
    }));
    assert.ok(wide <= width && narrowest >= 180, `${width}: ${wide} wide, with a card of ${narrowest}`);
  }
});

test("a filter reaches into folded problems", async (t) => {
  const { page } = await open(t, exported(large({ count: 40 }), "html"));
  assert.deepEqual(await visible(page), []);
  await page.fill("#words", "number 777,");
  assert.deepEqual(await page.locator(".problem:visible h3").allTextContents(), ["Queues are long 17"]);
});
