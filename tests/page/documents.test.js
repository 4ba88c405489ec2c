// `export --format mermaid` and `markdown`, through real renderers at their default settings.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { marked } from "marked";

import { AWKWARD, archive, awkward, example, exported, large, open } from "./support.js";

const BLANK = `<!doctype html><meta charset="utf-8">`;

/** Mermaid breaks lines where it likes, so texts are compared without spaces and word joiners. */
const squeeze = (text) => text.replace(/[\s\u2060]/g, "");

const TOO_LARGE = [
  ["2,000 thoughts", large(), 2000],
  ["a chain of 600", archive(Array.from({ length: 600 }, (_, at) => ({ content: "x", parent: at || undefined }))), 600],
  ["600 problems", large({ count: 600 }), 2000],
  ["long escapes", archive(Array.from({ length: 200 }, () => ({ content: "<".repeat(200) }))), 200],
];

// The newest release draws text as SVG, and version 11 as HTML.
for (const release of ["mermaid", "mermaid-11"]) {
  /** The text of each node that is drawn for `file`. */
  const drawn = async (t, file) => {
    const { page } = await open(t, BLANK);
    await page.addScriptTag({ path: fileURLToPath(import.meta.resolve(`${release}/dist/mermaid.min.js`)) });
    await page.evaluate(async (chart) => {
      document.body.innerHTML = (await globalThis.mermaid.render("chart", chart)).svg;
    }, exported(file, "mermaid"));
    return (await page.locator(".node").allTextContents()).map(squeeze);
  };

  test(`${release} draws every thought of a real problem`, async (t) => {
    const nodes = await drawn(t, example);
    assert.equal(nodes.length, 17);
    assert.ok(nodes.some((node) => node.startsWith(squeeze("thought_11 · kept idea For stable patients"))));
  });

  test(`${release} shows any text as it is`, async (t) => {
    const texts = [...AWKWARD, "see www.example.com, https://example.com or a@example.com"];
    const nodes = await drawn(t, archive(texts.map((content) => ({ content }))));
    const expected = ["problem_1 Queues are long", ...texts.map((text, at) => `thought_${at + 1} · provocation ${text}`)];
    assert.deepEqual(nodes.sort(), expected.map(squeeze).sort());
  });

  for (const [name, file, total] of TOO_LARGE) {
    test(`${release} draws what fits of ${name}, and the chart counts the rest`, async (t) => {
      const nodes = await drawn(t, file);
      const shown = nodes.filter((node) => node.startsWith("thought_")).length;
      assert.ok(shown > 0);
      assert.ok(nodes.some((node) => node.includes(squeeze(`leaves out ${total - shown} thoughts`))));
    });
  }
}

test("Markdown shows any text as it is", async (t) => {
  const { page } = await open(t, BLANK + marked.parse(exported(awkward, "markdown")));
  assert.equal(await page.textContent("h1"), `</title>${AWKWARD[1]}`);
  assert.deepEqual(await page.locator("h2:text('Obvious answers') + ul > li").allTextContents(), AWKWARD);
  const ideas = await page.locator("h2:text('Kept ideas') + ul > li").allInnerTexts();
  assert.deepEqual(
    ideas.map((idea) => idea.split("\n").slice(0, 3)),
    AWKWARD.map((text, at) => [`${text} (thought_${at + 1})`, `Mechanism: ${text}`, `First test: ${text}`]),
  );
});
