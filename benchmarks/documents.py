"""How long documents take to be read and cut into passages: `python -m benchmarks.documents`."""

import asyncio
import random
import time

from bulkhead.gateway.services.documents.passages import cut
from bulkhead.gateway.services.documents.reading import Reader
from tests import office_samples


def paragraphs(characters):
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlu", k=5)) for _ in range(5_000)]
    return [" ".join(chance.choices(words, k=100)) for _ in range(characters // 600)]


async def measure(label, name, content, copies):
    started, passages = time.perf_counter(), 0
    async with Reader() as reader:
        for _ in range(copies):
            document = await reader.read(name, content)
            passages += len(list(cut(document.text, document.media_type)))
    print(f"{label}: {time.perf_counter() - started:.1f} s, {passages:,} passages")


async def main():
    prose, memo = paragraphs(1_990_000), office_samples.docx(*paragraphs(3_000))
    await measure("20 MB in ten Markdown files", "a.md", "\n\n".join(prose).encode(), 10)
    await measure("20 MB in ten Word files", "a.docx", office_samples.docx(*prose), 10)
    await measure("One small Word file", "a.docx", memo, 1)
    await measure("500 small Word files", "a.docx", memo, 500)


if __name__ == "__main__":
    asyncio.run(main())
