// The tests that every TypeScript client takes, in every era.
import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { test } from "node:test";

import { IDEA, PROBLEM, TOOLS, brainstorm, caller, temporaryFolder } from "./support.js";

/** Only so that a fault ends the test. */
const PATIENCE = { timeout: 60_000 };

/**
 * `connect(store)` gives a connected client. `subscribe(client, uris, heard)` makes it call
 * `heard` with each updated URI, and with "list" when the list of resources changes.
 */
export function scenarios({ connect, subscribe }) {
  async function open(t, store = temporaryFolder()) {
    const client = await connect(store);
    const errors = [];
    client.onerror = (error) => errors.push(error);
    t.after(async () => {
      await client.close();
      assert.deepEqual(errors, []);
    });
    // A client checks results against output schemas only once it has listed them.
    const { tools } = await client.listTools();
    assert.deepEqual(tools.map(({ name }) => name).sort(), TOOLS);
    return { client, call: caller(client) };
  }

  test("generates, records, searches and reads", PATIENCE, async (t) => {
    const { client, call } = await open(t);
    await brainstorm(call, async (uri) => (await client.readResource({ uri })).contents[0].text);
  });

  test("lists resources, fills a prompt and completes an id", PATIENCE, async (t) => {
    const { client, call } = await open(t);
    assert.deepEqual((await client.listResources()).resources, []);
    const made = await call("generate_unreasonable_thought", { problem: PROBLEM });
    const { resources } = await client.listResources();
    assert.ok(resources.some(({ uri }) => uri === made.uri), "a stale list came from a cache");

    const { resourceTemplates } = await client.listResourceTemplates();
    const templates = resourceTemplates.map(({ uriTemplate }) => uriTemplate);
    assert.deepEqual(templates.sort(), ["problem://{id}", "thought://{id}"]);
    const { completion } = await client.complete({
      ref: { type: "ref/resource", uri: "thought://{id}" },
      argument: { name: "id", value: "tho" },
    });
    assert.deepEqual(completion.values, [made.thoughtId]);

    const { prompts } = await client.listPrompts();
    const names = prompts.map(({ name }) => name);
    assert.deepEqual(names.sort(), ["review_ideas", "think_unconventionally"]);
    const { messages } = await client.getPrompt({ name: names[1], arguments: { problem: PROBLEM } });
    assert.ok(messages[0].content.text.includes(PROBLEM));
  });

  test("a bad call is an error that the model can read", PATIENCE, async (t) => {
    const { client, call } = await open(t);
    const result = await client.callTool({ name: "generate_unreasonable_thought", arguments: {} });
    assert.equal(result.isError, true);
    assert.match(result.content[0].text, /problem/);
    assert.equal((await call("search_thoughts", {})).total, 0);
  });

  for (const writer of ["itself", "another process"]) {
    test(`hears of a change made by ${writer}`, PATIENCE, async (t) => {
      const store = temporaryFolder();
      const listener = await open(t, store);
      const { call } = writer === "itself" ? listener : await open(t, store);
      const made = await call("generate_unreasonable_thought", { problem: PROBLEM });
      const report = `problem://${made.problemId}`;

      const news = new EventEmitter();
      await subscribe(listener.client, [made.uri, report], (what) => news.emit(what));
      const heard = Promise.all([made.uri, report, "list"].map((what) => once(news, what)));
      const ideas = [{ ...IDEA, fromThoughtId: made.thoughtId }];
      await call("record_ideas", { problem: made.problemId, ideas });
      await heard;

      const { contents } = await listener.client.readResource({ uri: report });
      assert.ok(contents[0].text.includes(IDEA.mechanism));
    });
  }
}
