// The TypeScript SDK 1.x, which speaks 2025-11-25.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import {
  ResourceListChangedNotificationSchema,
  ResourceUpdatedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";

import { scenarios } from "./scenarios.js";
import { TOOLS, caller, serverOn, temporaryFolder } from "./support.js";

async function connect(store) {
  const client = new Client({ name: "interop", version: "1" });
  await client.connect(new StdioClientTransport(serverOn(store)));
  return client;
}

async function subscribe(client, uris, heard) {
  client.setNotificationHandler(ResourceUpdatedNotificationSchema, ({ params }) => heard(params.uri));
  client.setNotificationHandler(ResourceListChangedNotificationSchema, () => heard("list"));
  await Promise.all(uris.map((uri) => client.subscribeResource({ uri })));
}

scenarios({ connect, subscribe });

test("a thought and its three branches outlive the server", async (t) => {
  const store = temporaryFolder();
  const start = async () => {
    const client = await connect(store);
    t.after(() => client.close());
    const { tools } = await client.listTools();
    assert.deepEqual(tools.map(({ name }) => name).sort(), TOOLS);
    return { client, call: caller(client) };
  };

  const first = await start();
  const root = await first.call("generate_unreasonable_thought", { problem: "scaling problems" });
  const branches = {};
  for (const direction of ["more_extreme", "opposite", "tangential"]) {
    branches[direction] = await first.call("branch_thought", { thoughtId: root.thoughtId, direction });
  }
  const branchIds = Object.values(branches).map(({ branchId }) => branchId);
  assert.equal(new Set(branchIds).size, 3);

  async function look({ client, call }) {
    const all = await call("search_thoughts", {});
    assert.equal(all.total, 4);
    const rebels = await call("search_thoughts", { isRebellion: true });
    assert.deepEqual(rebels.thoughts, all.thoughts.filter(({ isRebellion }) => isRebellion));
    assert.ok(rebels.thoughts.some(({ id }) => id === branches.opposite.thoughtId));

    const { contents } = await client.readResource({ uri: branches.opposite.uri });
    const rebel = JSON.parse(contents[0].text);
    assert.equal(rebel.content, branches.opposite.provocation);
    assert.equal(rebel.branchFromThought, root.thoughtId);
    return { all, rebel };
  }

  const before = await look(first);
  await first.client.close();
  const second = await start();
  assert.deepEqual(await look(second), before);

  const later = await second.call("branch_thought", { thoughtId: root.thoughtId, direction: "opposite" });
  assert.ok(!branchIds.includes(later.branchId), "a branch id was used again");
});
