"""The schedules that a template gives."""

from typing import Self

from pydantic import Field, model_validator

from bulkhead.adapters.markdown import escape
from bulkhead.adapters.wording import clip
from bulkhead.gateway.base import limits, timetable
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.sections import FileModel
from bulkhead.gateway.contracts.templates import Onboarding, TemplateFields
from bulkhead.gateway.db.handle import CompartmentKey, now
from bulkhead.gateway.features.schedules.queries import Schedule, Schedules, Timer, Timers
from bulkhead.routing.envelopes import Address


class TemplateSchedule(FileModel):
    task: str = Field(
        min_length=1,
        max_length=limits.SCHEDULE_CHARACTERS,
        description="What the assistant is asked to do each time.",
    )
    cron: str = Field(description="Five fields, in local time.")
    timezone: str = Field(default="UTC", description="An IANA name.")

    @property
    def zone(self) -> str:
        if zone := timetable.zone_named(self.timezone):
            return zone.key
        raise ValueError("`timezone` is an IANA name, such as Europe/Berlin")

    @model_validator(mode="after")
    def _falls_due(self) -> Self:
        timetable.check_cron(self.cron, self.zone, now())
        return self


class TemplateSchedules(FileModel):
    schedules: list[TemplateSchedule] | None = Field(
        default=None,
        max_length=limits.SCHEDULES_IN_A_COMPARTMENT,
        description='What it does regularly, as in [{ task = "…", cron = "0 9 * * 1" }].',
    )


def _add(onboarding: Onboarding, entry: TemplateSchedules) -> list[str]:
    return [_add_one(onboarding, each) for each in entry.schedules or ()]


def _add_one(onboarding: Onboarding, wanted: TemplateSchedule) -> str:
    opened, place, owner = onboarding.opened, onboarding.place, onboarding.owner
    if owner is None:
        raise Refusal("A schedule runs with a person’s rights. Name them with `owner`.")
    assert opened.tenant.tenant_id
    schedule = Schedule(
        person=opened.tenant.people.find_or_create(place.space, owner),
        owner="an admin",
        task=wanted.task,
        cron=wanted.cron,
        zone=wanted.zone,
        needs=(),
        conversation=place,
        private_to=onboarding.private_to,
    )
    timer = Timer(
        schedule=schedule.id,
        compartment=CompartmentKey(opened.tenant.tenant_id, opened.compartment.id),
        epoch=onboarding.epoch,
        address=Address.of(place),
        user=owner,
        due_at=timetable.ticks(wanted.cron, wanted.zone, now(), 1)[0],
    )
    Schedules(opened.store).add(schedule)
    Timers(opened.store).set(timer)
    when = timetable.in_words(wanted.cron, wanted.zone)
    return f"Schedule “{escape(clip(wanted.task, 80))}”: {when}"


TEMPLATE_FIELDS = TemplateFields(model=TemplateSchedules, apply=_add)
