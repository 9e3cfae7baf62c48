# A FastMCP server with what the published ones leave out.
import asyncio

from fastmcp import Context, FastMCP
from fastmcp.utilities.types import Image
from pydantic import BaseModel

server = FastMCP("kitchen", instructions="Brews tea.")


class Leaf(BaseModel):
    name: str
    blend: list["Leaf"] = []


@server.tool
def count(leaf: Leaf, times: int | None = None) -> int:
    """Counts the leaves of a blend."""
    return (1 + len(leaf.blend)) * (times or 1)


@server.tool
def photo() -> Image:
    return Image(data=b"\x89PNG", format="png")


@server.tool
async def brew(ctx: Context) -> str:
    for step in (1, 2):
        await ctx.report_progress(step, 2, "steeping")
        await asyncio.sleep(0.05)
    return "绿茶"


@server.tool
async def order(ctx: Context) -> str:
    answer = await ctx.elicit("Which tea?", response_type=str)
    return f"{answer.action} {answer.data}"


@server.resource("tea://menu")
def menu() -> str:
    return "绿茶"


@server.resource("tea://price/{name}")
def price(name: str) -> str:
    return f"{name}: 3"


@server.prompt
def review(name: str, stars: int = 5) -> str:
    return f"Give {name} {stars} stars."


server.run(show_banner=False)
