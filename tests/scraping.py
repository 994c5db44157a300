"""Reads `/metrics` as Prometheus would."""

import aiohttp
from prometheus_client.parser import text_string_to_metric_families


async def scrape(address):
    """Each series' value, under a key such as `turns_total:answered`."""
    async with aiohttp.request("GET", f"{address}/metrics", raise_for_status=True) as response:
        families = text_string_to_metric_families(await response.text())
    return {
        ":".join([sample.name.removeprefix("bulkhead_"), *sample.labels.values()]): sample.value
        for family in families
        for sample in family.samples
    }
