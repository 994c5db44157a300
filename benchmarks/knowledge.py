"""How long `bulkhead knowledge add` takes for 20 MB of prose, and what that costs on disk.

The prose is ten Markdown files. Its words are made up, and as frequent as Zipf's law says of a
vocabulary of 50,000. The time is the whole command's, on SQLite with no embeddings.

    python benchmarks/knowledge.py
"""

import itertools
import os
import random
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES, BYTES_IN_A_FILE, VOCABULARY = 10, 2_000_000, 50_000
TENANT_FILE = """
tenant = "bench"
spaces = ["slack:T0001"]
profiles.support.persona = "You help."
bindings = [{ place = "slack:T0001/C0001", profile = "support", compartment = "acme" }]
"""


def write_prose(folder: Path) -> None:
    chance = random.Random(1)
    words = [
        "".join(chance.choices(string.ascii_lowercase, k=2 + len(str(rank)) + rank % 3))
        for rank in range(VOCABULARY)
    ]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
    for number in range(FILES):
        with (folder / f"{number}.md").open("w") as file:
            while file.tell() < BYTES_IN_A_FILE:
                file.write(" ".join(chance.choices(words, cum_weights=weights, k=70)) + ".\n\n")
            file.write(f"The last word is needle{number}.\n")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home, prose = Path(scratch, "home"), Path(scratch, "prose")

        def bulkhead(*arguments: str) -> str:
            command = [str(Path(sys.executable).with_name("bulkhead")), *arguments]
            env = {"PATH": os.defpath, "BULKHEAD_HOME": str(home)}
            return subprocess.check_output(command, cwd=scratch, env=env, text=True)

        def on_disk() -> int:
            return sum(each.stat().st_size for each in home.rglob("*") if each.is_file())

        prose.mkdir()
        write_prose(prose)
        Path(scratch, "tenant.toml").write_text(TENANT_FILE)
        bulkhead("apply", "tenant.toml")
        before, start, spent = on_disk(), time.monotonic(), sum(os.times()[2:4])
        bulkhead("knowledge", "add", "prose", "--compartment", "acme")
        seconds, cpu = time.monotonic() - start, sum(os.times()[2:4]) - spent
        found = bulkhead("knowledge", "search", f"needle{FILES - 1}", "--compartment", "acme")
        assert f"{FILES - 1}.md" in found, found
        print(f"{seconds:.1f} s ({cpu:.1f} s of CPU), {(on_disk() - before) / 1e6:.0f} MB on disk")


if __name__ == "__main__":
    main()
