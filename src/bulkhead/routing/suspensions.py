"""What is out of service, and why. One thing can be suspended for several causes at once."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from bulkhead.routing.decisions import Reason


class Unit(StrEnum):
    TENANT = "tenant"
    SPACE = "space"
    ACCOUNT = "account"
    """A person is suspended in each of their accounts, which outlast an erasure or an unlinking."""
    COMPARTMENT = "compartment"


class Cause(StrEnum):
    ADMIN = "admin"
    OFFBOARDING = "offboarding"
    """Begun, and perhaps interrupted."""
    OFFBOARDED = "offboarded"
    DEPARTED = "departed"
    """The account was deactivated, or left its space."""
    UNINSTALLED = "uninstalled"
    TOKEN_REVOKED = "token_revoked"


PLATFORM_CAUSES = frozenset({Cause.DEPARTED, Cause.UNINSTALLED, Cause.TOKEN_REVOKED})
"""Only the platform lifts these, and it lifts no other."""
ADMIN_CAUSES = frozenset(Cause) - PLATFORM_CAUSES
LEAVING = frozenset({Cause.OFFBOARDING, Cause.OFFBOARDED})


@dataclass(frozen=True, slots=True)
class Subject:
    unit: Unit
    id: str
    """A tenant's or compartment's id, or a space or an account as it is written."""


@dataclass(frozen=True, slots=True)
class Suspension:
    subject: Subject
    cause: Cause
    by: str
    since: datetime


_REASONS = {
    Unit.TENANT: Reason.TENANT_SUSPENDED,
    Unit.SPACE: Reason.SPACE_SUSPENDED,
    Unit.ACCOUNT: Reason.PERSON_SUSPENDED,
    Unit.COMPARTMENT: Reason.COMPARTMENT_SUSPENDED,
}


def states_of(held: Collection[Suspension]) -> dict[str, str]:
    """One word for each subject, by its id."""
    leaving = {each.subject.id for each in held if each.cause in LEAVING}
    ids = [each.subject.id for each in held]
    return {each: "offboarded" if each in leaving else "suspended" for each in ids}


def objection(held: Collection[Suspension], *units: Unit) -> Reason | None:
    """The refusal for the first of these units that is suspended."""
    for unit in units:
        causes = {each.cause for each in held if each.subject.unit is unit}
        if causes:
            return Reason.SUSPENDED if causes == {Cause.DEPARTED} else _REASONS[unit]
    return None
