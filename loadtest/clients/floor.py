"""The floor: aiohttp, orjson and uvloop, on prompts that are ready made, storing nothing."""

import asyncio
import sys
from pathlib import Path

import aiohttp
import orjson
import uvloop


async def main(url: str, prompts: list, judges: int) -> None:
    async def work(model: str, left) -> None:
        for messages in left:
            body = orjson.dumps({"model": model, "messages": messages})
            async with session.post(f"{url}/chat/completions", data=body) as reply:
                assert orjson.loads(await reply.read())["choices"][0]["message"]["content"]

    headers, connector = {"Content-Type": "application/json"}, aiohttp.TCPConnector(limit=0)
    async with aiohttp.ClientSession(headers=headers, connector=connector) as session:
        lanes = {f"j{n}": iter(prompts) for n in range(judges)}
        await asyncio.gather(*(work(*lane) for lane in lanes.items() for _ in range(64)))


uvloop.run(main(sys.argv[1], orjson.loads(Path(sys.argv[2]).read_bytes()), int(sys.argv[3])))
