"""The Python SDK: with a handshake, pinned to the stateless revision, and left to choose."""

import asyncio
import json
import os
import tempfile
import unittest
import warnings
from contextlib import asynccontextmanager

from mcp import Client, MCPDeprecationWarning, StdioServerParameters
from mcp.types import ResourceListChangedNotification, ResourceUpdatedNotification

STATELESS = "2026-07-28"
PATIENCE_SECONDS = 60  # Only so that a fault ends the test.
PROBLEM = "Nobody returns the library's umbrellas"
IDEA = {
    "text": "Print half of a short story inside each umbrella; the ending waits at the desk.",
    "mechanism": "cliffhanger as deposit",
}


class Scenarios:
    """The tests that the client takes in each of its modes."""

    mode: str
    revision: str

    def setUp(self):
        self.store = self.enterContext(tempfile.TemporaryDirectory())

    @asynccontextmanager
    async def connect(self, **options):
        server = StdioServerParameters(
            command=os.environ["SERVER_BINARY"], env={"THOUGHTS_DIR": self.store}
        )
        async with asyncio.timeout(PATIENCE_SECONDS):
            async with Client(server, mode=self.mode, **options) as client:
                self.assertEqual(client.protocol_version, self.revision)
                yield client

    async def call(self, client, tool, **arguments):
        result = await client.call_tool(tool, arguments)
        self.assertFalse(result.is_error, result.content)
        self.assertEqual(json.loads(result.content[0].text), result.structured_content)
        return result.structured_content

    async def record(self, client, provocation):
        ideas = [{**IDEA, "fromThoughtId": provocation["thoughtId"]}]
        problem = provocation["problemId"]
        recorded = await self.call(client, "record_ideas", problem=problem, ideas=ideas)
        return recorded["ideas"][0]["thoughtId"]

    async def test_generates_records_searches_and_reads(self):
        async with self.connect() as client:
            made = await self.call(client, "generate_unreasonable_thought", problem=PROBLEM)
            idea = await self.record(client, made)

            found = await self.call(client, "search_thoughts", query="cliffhanger", kind="idea")
            self.assertEqual([row["id"] for row in found["thoughts"]], [idea])

            whole = await self.call(client, "read_thoughts", ids=[idea])
            self.assertEqual(whole["thoughts"][0]["content"], IDEA["text"])
            resource = (await client.read_resource(made["uri"])).contents[0]
            self.assertEqual(json.loads(resource.text)["content"], made["provocation"])

    async def test_a_list_is_never_stale(self):
        async with self.connect() as client:
            self.assertEqual((await client.list_resources()).resources, [])
            made = await self.call(client, "generate_unreasonable_thought", problem=PROBLEM)
            listed = (await client.list_resources()).resources
            self.assertIn(made["uri"], [resource.uri for resource in listed])

    async def test_a_bad_call_is_an_error_that_the_model_can_read(self):
        async with self.connect() as client:
            result = await client.call_tool("generate_unreasonable_thought", {})
            self.assertTrue(result.is_error)
            self.assertIn("problem", result.content[0].text)

    async def test_hears_of_its_own_change(self):
        await self.hears_of_a_change(by_another_process=False)

    async def test_hears_of_a_change_made_by_another_process(self):
        await self.hears_of_a_change(by_another_process=True)

    async def hears_of_a_change(self, by_another_process):
        news = asyncio.Queue()

        async def on_message(message):
            if isinstance(message, ResourceUpdatedNotification):
                news.put_nowait(message.params.uri)
            elif isinstance(message, ResourceListChangedNotification):
                news.put_nowait("list")

        async with self.connect(message_handler=on_message) as listener, self.connect() as other:
            writer = other if by_another_process else listener
            made = await self.call(writer, "generate_unreasonable_thought", problem=PROBLEM)
            report = f"problem://{made['problemId']}"

            async with self.subscribed(listener, [made["uri"], report]):
                await self.record(writer, made)
                unheard = {made["uri"], report, "list"}
                while unheard:
                    unheard.discard(await news.get())

            contents = (await listener.read_resource(report)).contents
            self.assertIn(IDEA["mechanism"], contents[0].text)

    def subscribed(self, client, uris):
        return client.listen(resource_subscriptions=uris, resources_list_changed=True)


class Legacy(Scenarios, unittest.IsolatedAsyncioTestCase):
    mode, revision = "legacy", "2025-11-25"

    @asynccontextmanager
    async def subscribed(self, client, uris):
        with warnings.catch_warnings(action="ignore", category=MCPDeprecationWarning):
            for uri in uris:
                await client.subscribe_resource(uri)
            yield
            for uri in uris:
                await client.unsubscribe_resource(uri)


class Pinned(Scenarios, unittest.IsolatedAsyncioTestCase):
    mode, revision = STATELESS, STATELESS


class Auto(Scenarios, unittest.IsolatedAsyncioTestCase):
    mode, revision = "auto", STATELESS
