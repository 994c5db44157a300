from datetime import timedelta

import pytest

from bulkhead.gateway.db.handle import now
from bulkhead.gateway.features.blocks.care import complaints
from bulkhead.gateway.features.blocks.queries import Block, Version


@pytest.mark.parametrize(
    ("settings", "text", "days", "complaint"),
    [
        ({}, "Friday", 89, ""),
        ({}, "Friday", 90, "not changed for 90 days"),
        ({"stale_days": 0}, "Friday", 900, ""),
        ({"limit": 10}, "123456789", 0, "9 of 10 characters"),
        ({"example": "Date: x\n# Risks"}, "- DATE: Friday\n## Risks\nnone", 0, ""),
        ({"example": "Date: x\nOwner: y"}, "Date: see https://example.com", 0, "add `owner`"),
        ({"example": '{"date": ""}'}, "Friday", 0, "add `date`"),
        ({"example": "Any words"}, "Friday", 0, ""),
    ],
)
def test_what_is_amiss(settings, text, days, complaint):
    version = Version(number=1, text=text, author="", made_at=now() - timedelta(days=days))

    found = complaints(Block(label="release", **settings), version)

    assert [complaint in each for each in found] == [True] * bool(complaint)
