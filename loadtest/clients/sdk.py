"""The openai SDK, storing nothing."""

import asyncio
import json
import sys
from pathlib import Path

from openai import AsyncOpenAI


async def main(url: str, prompts: list, judges: int) -> None:
    async def work(model: str, left) -> None:
        for messages in left:
            reply = await client.chat.completions.create(model=model, messages=messages)
            assert reply.choices[0].message.content

    async with AsyncOpenAI(base_url=url, api_key="none") as client:
        for n in range(judges):  # One judge at a time: its pool slows as connections are added.
            left = iter(prompts)
            await asyncio.gather(*(work(f"j{n}", left) for _ in range(64)))


asyncio.run(main(sys.argv[1], json.loads(Path(sys.argv[2]).read_bytes()), int(sys.argv[3])))
