"""How long `bulkhead verify` takes, from the shell, as the number of compartments grows.

python benchmarks/verify_speed.py [COMPARTMENTS ...]
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BULKHEAD = Path(sys.executable).with_name("bulkhead")

PROFILES = """\
tenant = "northwind"
spaces = ["slack:T0001"]

[profiles.support]
persona = "You answer support questions."

[profiles.billing]
persona = "You answer questions about invoices."

[profiles.accounts]
persona = "You look after large clients."
consults = ["billing"]
"""
BINDING = """
[[bindings]]
place = "slack:T0001/C{number:05}"
profile = "{profile}"
compartment = "client-{number}"
"""
BLOCK = """
[blocks.release]
text = "Release window: Friday"
writer = "client-0"
readers = {readers}
"""


def tenant_file(compartments: int) -> str:
    """A channel each. All hold one shared block, and one in ten has a profile that consults."""
    bindings = [
        BINDING.format(number=number, profile="support" if number % 10 else "accounts")
        for number in range(compartments)
    ]
    readers = [f"client-{number}" for number in range(1, compartments)]
    return "".join([PROFILES, *bindings, BLOCK.format(readers=readers)])


def measure(compartments: int) -> str:
    with tempfile.TemporaryDirectory() as folder:

        def run(*words: str) -> None:
            env = {"PATH": os.environ["PATH"], "BULKHEAD_HOME": f"{folder}/home"}
            command = [BULKHEAD, *words]
            subprocess.run(command, cwd=folder, env=env, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "tenant.toml").write_text(tenant_file(compartments))
        run("apply", "tenant.toml")
        before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        run("verify")
        after, seconds = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter() - began
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return f"{compartments:>6,} compartments: {seconds:6.1f} s, {cpu:6.1f} s of CPU"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compartments", type=int, nargs="*", default=[100, 1_000])
    for size in parser.parse_args().compartments:
        print(measure(size), flush=True)
