// The Inspector's command line. It starts a server for each request, so it cannot subscribe.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { BINARY, TOOLS, brainstorm, dataOf, temporaryFolder } from "./support.js";

const INSPECTOR = fileURLToPath(new URL("node_modules/.bin/mcp-inspector", import.meta.url));

for (const era of ["legacy", "modern"]) {
  test(`Inspector, ${era}: lists, generates, records, searches and reads`, async () => {
    const server = [BINARY, "-e", `THOUGHTS_DIR=${temporaryFolder()}`, "--protocol-era", era];
    // The Inspector keeps settings in the home folder.
    const options = { env: { ...process.env, HOME: temporaryFolder() }, timeout: 60_000 };
    const inspect = (method, ...args) =>
      JSON.parse(execFileSync(INSPECTOR, ["--cli", ...server, "--method", method, ...args], options));

    // `--strict` fails on a tool schema that the Inspector knows some host to refuse.
    const { tools } = inspect("tools/list", "--strict");
    assert.deepEqual(tools.map(({ name }) => name).sort(), TOOLS);

    await brainstorm(
      (name, args) =>
        dataOf(inspect("tools/call", "--tool-name", name, "--tool-args-json", JSON.stringify(args))),
      (uri) => inspect("resources/read", "--uri", uri).contents[0].text,
    );
  });
}
