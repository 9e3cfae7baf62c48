# FastMCP's client, which uses all of server.py and prints what it saw as JSON.
# Its arguments are a command line as JSON or a URL, and the server's name behind a gateway.
import asyncio
import json
import os
import sys

from fastmcp import Client
from fastmcp.client.transports import StdioTransport, StreamableHttpTransport

target, *behind = json.loads(sys.argv[1]), *sys.argv[2:]
prefix = f"{behind[0]}__" if behind else ""
seen = []


async def answer(message, *_):
    seen.append(message)
    return {"value": "oolong"}


async def note_progress(*report):
    seen.append(report)


async def main():
    if isinstance(target, list):
        transport = StdioTransport(target[0], target[1:], env=dict(os.environ), keep_alive=False)
    else:
        transport = StreamableHttpTransport(target, auth=os.environ["LAZY_MCP_TOKEN"])
    # FastMCP's `elicit` works only in the legacy era.
    async with Client(transport, mode="legacy", elicitation_handler=answer, progress_handler=note_progress) as client:
        blend = {"name": "a", "blend": [{"name": "b"}]}
        for tool, args in [("count", {"leaf": blend, "times": 2**70 + 1}), ("photo", {}), ("brew", {}), ("order", {})]:
            call = ("mcp", {"tool": prefix + tool, "args": args}) if behind else (tool, args)
            result = await client.call_tool(*call, raise_on_error=False)
            seen.append([repr(result.content), repr(result.structured_content), result.is_error])
        for uri in ["tea://menu", "tea://price/oolong"]:
            seen.append((await client.read_resource(uri))[0].text)
        prompt = await client.get_prompt(prefix + "review", {"name": "oolong", "stars": "3"})
        seen.append(prompt.messages[0].content.text)
    print(json.dumps(seen))


asyncio.run(main())
