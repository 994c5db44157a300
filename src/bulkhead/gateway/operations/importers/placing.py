"""Turns another gateway's rules into bindings, a place at a time.

There a rule can pick a profile by sender, and a wide rule can outrank a narrow one. Here a place
has one profile and the nearest binding wins. So each place that anything names gets a binding of
its own, which admits only those whose messages certainly went to its profile.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import takewhile

from bulkhead.gateway.operations.importers.rules import EVERYONE, NOBODY, Rule, Source, listed
from bulkhead.routing.bindings import Admit
from bulkhead.routing.ids import RoleId, UserId
from bulkhead.routing.places import Place, PlaceKind, Space


@dataclass(frozen=True, slots=True, kw_only=True)
class Placement:
    place: Place
    profile: str | None = None
    """`None` closes the place."""
    admit: Admit = NOBODY
    needs_mention: bool = True
    is_paused: bool = False
    remark: str = ""
    """Why it is closed, or whom it turns away."""
    rules: tuple[Rule, ...] = ()
    """Those that had a say."""


@dataclass(frozen=True, slots=True)
class Choices:
    """What the operator knows and the files do not say."""

    catch_all: bool = False
    admit: Admit | None = None


def placements(source: Source, space: Space, choices: Choices) -> list[Placement]:
    placer = _Placer(source, space, choices)
    named = {place for rule in source.rules if (place := rule.place_in(space))}
    named |= {place.without_thread for place in named}
    named |= {Place.of_channel(space, channel) for channel in source.listed_channels(space)}
    found: dict[Place, Placement] = {}
    for place in [Place.whole(space), Place.dms(space), *sorted(named, key=str)]:
        found[place] = placer.placement(place)
        if found[place].profile and found[place.without_thread].profile is None:
            found[place] = Placement(place=place, remark="its channel is closed")
    return list(found.values())


class _Placer:
    def __init__(self, source: Source, space: Space, choices: Choices) -> None:
        self._source, self._space, self._choices = source, space, choices
        self._by_channel: dict[str | None, list[tuple[int, Rule]]] = defaultdict(list)
        for position, rule in enumerate(sorted(source.rules, key=lambda rule: -rule.rank)):
            self._by_channel[rule.channel].append((position, rule))

    def placement(self, place: Place) -> Placement:
        admission = self._source.admission(place)
        if admission.senders == NOBODY:
            return Placement(place=place, remark=admission.why_not)
        covering = self._covering(place)
        naming = [rule for rule in covering if rule.place_in(self._space) == place]
        if naming and all(rule.is_dormant for rule in naming):
            return Placement(place=place, remark=_blame(naming[0]), rules=tuple(naming))
        rules = _contenders([rule for rule in covering if not rule.is_dormant])
        senders = admission.senders or self._choices.admit
        served = _served(rules, senders or EVERYONE)
        if served is None:
            remark = "; ".join(_blame(rule) for rule in rules if rule.problem)
            remark = remark or ("its rules depend on the sender" if rules else "no rule matched it")
            return Placement(place=place, remark=remark, rules=rules)
        profile, admit = served
        if self._is_catch_all(place, profile, admit, rules) and not self._choices.catch_all:
            remark = f"only a catch-all led to `{profile}`. --catch-all binds it"
            return Placement(place=place, remark=remark, rules=rules)
        others = ", ".join(rule.label for rule in rules if rule.profile != profile)
        is_narrowed = admit != (senders or EVERYONE)
        return Placement(
            place=place,
            profile=profile,
            admit=admit,
            needs_mention=admission.needs_mention,
            is_paused=senders is None,
            remark=f"others are refused, since they went by {others}" if is_narrowed else "",
            rules=rules,
        )

    def _covering(self, place: Place) -> list[Rule]:
        keys = {None, place.channel, place.thread}
        nearby = sorted(each for key in keys for each in self._by_channel.get(key, ()))
        return [rule for _, rule in nearby if rule.covers(place)]

    def _is_catch_all(
        self, place: Place, profile: str, admit: Admit, rules: tuple[Rule, ...]
    ) -> bool:
        """Whether it would be opened at large by rules that never mention it."""
        ours = [rule for rule in rules if rule.profile == profile and not rule.is_doubtful]
        is_named = any(rule.space and rule.senders in (EVERYONE, admit) for rule in ours)
        if place.kind is PlaceKind.DMS:
            return admit == EVERYONE and not is_named
        return place.kind is PlaceKind.SPACE and not is_named


def _contenders(rules: list[Rule]) -> tuple[Rule, ...]:
    """Up to the first that matches everybody."""
    partial = list(takewhile(lambda rule: rule.is_doubtful or rule.senders != EVERYONE, rules))
    return tuple(rules[: len(partial) + 1])


def _served(rules: tuple[Rule, ...], senders: Admit) -> tuple[str, Admit] | None:
    """A profile, and those of `senders` who always reached it. It picks the one with the most."""
    if senders == EVERYONE and (profile := _certain(rules)):
        return profile, EVERYONE
    people, roles = set(senders.people), set(senders.roles)
    if senders == EVERYONE:
        people = {person for rule in rules for person in rule.senders.people}
        roles = {role for rule in rules for role in rule.senders.roles}
    of_people = {person: _certain(rules, person=person) for person in sorted(people)}
    of_roles = {role: _certain(rules, role=role) for role in sorted(roles)}
    counts = Counter(filter(None, [*of_people.values(), *of_roles.values()]))
    if not counts:
        return None
    ((profile, _),) = counts.most_common(1)
    return profile, listed(
        (person for person, theirs in of_people.items() if theirs == profile),
        (role for role, theirs in of_roles.items() if theirs == profile),
    )


def _certain(
    rules: tuple[Rule, ...], person: UserId | None = None, role: RoleId | None = None
) -> str | None:
    """The one profile that a sender reaches, when this is all that is known of them."""
    possible: set[str | None] = set()
    for rule in rules:
        senders = rule.senders
        matches = senders == EVERYONE or person in senders.people or role in senders.roles
        if matches or senders.roles or (senders.people and person is None):
            possible.add(rule.profile)
        if matches and not rule.is_doubtful:
            return possible.pop() if len(possible) == 1 else None
    return None


def _blame(rule: Rule) -> str:
    return f"{rule.label}: {rule.problem}"
