"""Feedback in an archive."""

from bulkhead.gateway.db.record_values import Id, Label, PlaceKey, Record, Time


class _AboutAnAnswer(Record):
    trace: Label
    person: Id
    private_to: PlaceKey | None = None
    made_at: Time


class Rating(_AboutAnAnswer):
    is_good: bool


class RatingComment(_AboutAnAnswer):
    text: str


class SavedQuestion(_AboutAnAnswer):
    text: str
