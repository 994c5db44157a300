"""A run's report in Markdown, for `why` and the sandbox."""

from collections.abc import Sequence

from bulkhead.adapters.wording import counted
from bulkhead.gateway.contracts.context import ContextSource, Description
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.services.prompt.quotations import quotation, readable_lines
from bulkhead.gateway.services.prompt.report import Dropped, Report
from bulkhead.routing.scope import Scope

_DROPPED_SHOWN = 10


def describe_report(
    sources: Sequence[ContextSource], store: CompartmentStore, scope: Scope, report: Report
) -> str:
    """It shows only what `scope` may read now. The report itself holds nothing but ids."""
    told = _descriptions(sources, store, scope, report)
    lines = readable_lines(store, scope.inside, report.messages)
    used = [item for each in told for item in each.used]
    used += [f"- {quotation(line)}" for line in lines]
    used += [item for each in told for item in each.gone]
    if gone := len(report.messages) - len(lines):
        used.append(f"- {counted(gone, 'earlier message')}, since deleted")
    used += [f"- A note that the turn with trace `{t}` gave no answer" for t in report.failures]
    versions = [f"profile version {report.profile_version}"]
    versions += [version for each in told for version in each.versions]
    for_staff = [
        f"**Policy:** {', '.join(versions)}.",
        f"**Context:** about {report.tokens:,} of {report.budget:,} tokens, with "
        f"{counted(report.recent, 'earlier exchange')} whole and {report.digested} in a digest.",
    ]
    parts = [
        "**Used:**\n" + "\n".join(used) if used else "**Used:** no memory, and nothing recalled.",
    ]
    if dropped := _dropped(told, store, scope, report):
        parts.append("**Left out:**\n" + "\n".join(dropped))
    return "\n\n".join([*parts, *for_staff] if scope.speaker_is_staff else parts)


def summarise_report(
    sources: Sequence[ContextSource], store: CompartmentStore, scope: Scope, report: Report
) -> str:
    told = _descriptions(sources, store, scope, report)
    return " ".join(each.summary for each in told if each.summary)


def _descriptions(
    sources: Sequence[ContextSource], store: CompartmentStore, scope: Scope, report: Report
) -> list[Description]:
    """The source that is laid out last comes first."""
    return [each.describe(store, scope, report) for each in reversed(sources) if each.describe]


def _dropped(
    told: list[Description], store: CompartmentStore, scope: Scope, report: Report
) -> list[str]:
    items = [item for each in told for item in each.left_out]
    lines = readable_lines(store, scope.inside, report.dropped_messages)
    items += [f"- {quotation(line)}: {Dropped.NO_ROOM}" for line in lines]
    if len(items) > _DROPPED_SHOWN:
        items[_DROPPED_SHOWN:] = [f"- {len(items) - _DROPPED_SHOWN} more"]
    items += [item for each in told for item in each.always_listed]
    if report.older_left_out:
        items.append(f"- Older messages of this conversation: {Dropped.NO_ROOM}")
    return items
