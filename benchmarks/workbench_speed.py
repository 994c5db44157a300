"""How long code takes in the workbench, from making its folder to having its files.

python benchmarks/workbench_speed.py [--runs 9]

It needs the `workbench` extra. The CPU time is the code's and the gateway's together.
"""

import argparse
import asyncio
import io
import os
import statistics
import tempfile
import time
from pathlib import Path

import openpyxl

from bulkhead.gateway.base.settings import Settings
from bulkhead.gateway.features.workbench.execution import execute

ROWS = 10_000
REGIONS = ("North", "South", "East", "West")
CHART = """
import pandas
sales = pandas.read_excel("sales.xlsx")
by_month = sales.pivot_table("amount", "month", "region", "sum")
by_month.plot().figure.savefig("out/sales.png")
"""


def spreadsheet() -> bytes:
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["order", "region", "month", "amount"])
    for row in range(ROWS):
        book.active.append([row, REGIONS[row % 4], row // 4 % 12 + 1, row * 37 % 1000])
    book.save(saved)
    return saved.getvalue()


async def measure(settings: Settings, code: str, files: dict[str, bytes], runs: int) -> str:
    seconds, cpu_before = [], sum(os.times()[:4])
    for _ in range(runs):
        began = time.perf_counter()
        execution = await execute(settings, code, files, {})
        seconds.append(time.perf_counter() - began)
        assert not (execution.status or execution.passed), execution.printed
    cpu = (sum(os.times()[:4]) - cpu_before) / runs
    return f"median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f}, CPU {cpu:.2f}"


async def main(runs: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home))
        print("One sum:", await measure(settings, "print(6 * 7)", {}, runs))
        files = {"sales.xlsx": spreadsheet()}
        print(f"A chart of {ROWS:,} rows:", await measure(settings, CHART, files, runs))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=9)
    asyncio.run(main(parser.parse_args().runs))
