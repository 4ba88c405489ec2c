// The TypeScript client 2.x: with a handshake, pinned to the stateless revision, and left to choose.
import assert from "node:assert/strict";
import { describe } from "node:test";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

import { scenarios } from "./scenarios.js";
import { serverOn } from "./support.js";

const STATELESS = "2026-07-28";

async function subscribe(client, uris, heard) {
  client.setNotificationHandler("notifications/resources/updated", ({ params }) => heard(params.uri));
  client.setNotificationHandler("notifications/resources/list_changed", () => heard("list"));
  if (client.getNegotiatedProtocolVersion() === STATELESS) {
    const filter = { resourceSubscriptions: uris, resourcesListChanged: true };
    assert.deepEqual((await client.listen(filter)).honoredFilter, filter);
  } else {
    await Promise.all(uris.map((uri) => client.subscribeResource({ uri })));
  }
}

for (const [name, mode, revision] of [
  ["legacy", "legacy", "2025-11-25"],
  ["pinned", { pin: STATELESS }, STATELESS],
  ["auto", "auto", STATELESS],
]) {
  async function connect(store) {
    const client = new Client({ name: "interop", version: "1" }, { versionNegotiation: { mode } });
    await client.connect(new StdioClientTransport(serverOn(store)));
    const negotiated = client.getNegotiatedProtocolVersion();
    if (negotiated !== revision) await client.close();
    assert.equal(negotiated, revision);
    return client;
  }

  describe(`client 2, ${name}`, () => scenarios({ connect, subscribe }));
}
