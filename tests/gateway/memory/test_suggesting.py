from datetime import UTC, datetime

import pytest

from bulkhead.gateway.base import limits
from bulkhead.gateway.features.memory import suggesting
from bulkhead.gateway.features.memory.queries import Confidence, Memories, Origin, Subject
from bulkhead.gateway.features.memory.suggesting import Outcome, Overtaken
from bulkhead.gateway.features.memory.suggestion_queries import Proposal, Suggestion, Suggestions
from bulkhead.gateway.features.memory.words import offer
from tests.gateway.memory.team import Team, memory


def proposal(team, text, kind=Proposal.NEW, replaces=()):
    return Suggestion(
        kind=kind,
        subject=Subject.TEAM,
        text=text,
        replaces=tuple(old.id for old in replaces),
        private_to=team.scope.private_to,
        confidence=Confidence.INFERRED,
        origin=Origin.SYSTEM,
        person_id=team.scope.person,
        trace="trace",
        evidence_id=None,
    )


def suggest(team, *what):
    return team.do(lambda store: suggesting.suggest(store, team.scope, proposal(team, *what)))


def dismiss(team, *what):
    team.do(lambda store: Suggestions(store).note_dismissal(proposal(team, *what)))


def save(team, *what):
    return team.do(lambda store: suggesting.save(store, team.scope, proposal(team, *what), "admin"))


def waiting(team):
    return [
        each.text for each in team.do(lambda store: Suggestions(store).waiting(team.scope.inside))
    ]


def test_what_is_known_or_waiting_is_not_offered_twice(team):
    (fee,) = team.remember("The fee is 40k")

    assert suggest(team, "the fee is 40K.") is Outcome.KNOWN
    assert suggest(team, "The fee is 55k") is Outcome.OFFERED
    assert suggest(team, "The fee is 55k!") is Outcome.WAITING
    assert suggest(team.in_private(), "The fee is 55k") is Outcome.WAITING
    assert suggest(team, "The fee is 55k", Proposal.CONTRADICTION, [fee]) is Outcome.OFFERED


def test_an_outcome_tells_nothing_of_a_private_place_or_a_neighbour(team):
    for hidden in (team.in_private(), Team.open(team.db, "globex")):
        hidden.remember("known")
        suggest(hidden, "waiting")
        dismiss(hidden, "dismissed")
        assert suggest(hidden, "dismissed") is Outcome.DISMISSED

    assert {suggest(team, text) for text in ("known", "waiting", "dismissed")} == {Outcome.OFFERED}


def test_a_dismissal_holds_when_the_same_thing_comes_in_another_form(team):
    twins = team.remember("We ship on Fridays", "Friday is release day")
    dismiss(team, "Releases are on Fridays", Proposal.MERGE, twins)
    dismiss(team, "We ship on Mondays", Proposal.CONTRADICTION, twins[:1])

    assert suggest(team, "Other words", Proposal.MERGE, twins[::-1]) is Outcome.DISMISSED
    assert suggest(team, "We ship on Mondays") is Outcome.DISMISSED
    assert suggest(team, "We ship daily", Proposal.CONTRADICTION, twins[:1]) is Outcome.OFFERED


def test_the_queue_for_review_has_a_limit(team, monkeypatch):
    monkeypatch.setattr(limits, "WAITING_SUGGESTIONS", 2)

    assert [suggest(team, text) for text in "abc"][1:] == [Outcome.OFFERED, Outcome.TOO_MANY]


def test_a_merge_of_passing_facts_expires_too_and_its_offer_says_so(team):
    early, late = [
        team.remember(f"Closed until {year}", expires_at=datetime(year, 1, 1, tzinfo=UTC))[0]
        for year in (2098, 2099)
    ]
    merge = ("Closed for now", Proposal.MERGE, [early, late])
    with team.db.transaction() as tx:
        text, _ = offer(
            tx.tenant(team.scope.tenant), tx.scoped(team.scope), team.scope, proposal(team, *merge)
        )

    merged = save(team, *merge)

    assert "It would expire on 2099-01-01" in text and merged.expires_at == late.expires_at
    assert save(team, "Closed", Proposal.MERGE, [merged, *team.remember("Shut")]).expires_at is None


def test_a_correction_to_what_is_known_already_makes_no_second_copy(team):
    old, new = team.remember("The fee is 40k", "The fee is 55k")

    save(team, "The fee is 55k", Proposal.CONTRADICTION, [old])

    assert team.do(lambda store: Memories(store).current([], limit=9)) == [new]
    assert [m.id for m in team.do(lambda store: Memories(store).history([], new.id))] == [old.id]


def test_a_correction_withdraws_the_suggestions_that_it_settles(team):
    (old,) = team.remember("The fee is 40k")
    for what in (["Too old", Proposal.STALE, [old]], ["The fee is 55k"], ["Lunch is at noon"]):
        suggest(team, *what)
    private = memory("Lunch is at noon", team.scope.person, private_to=team.scope.conversation)

    team.do(lambda s: suggesting.correct(s, (old.id,), memory("The fee is 55k", team.scope.person)))
    team.do(lambda s: suggesting.correct(s, (), private))

    assert waiting(team) == ["Lunch is at noon"]


def test_of_two_corrections_to_one_version_the_second_changes_nothing(team):
    (old,) = team.remember("The fee is 40k")
    first = save(team, "The fee is 55k", Proposal.CONTRADICTION, [old])

    with pytest.raises(Overtaken):
        save(team, "The fee is 60k", Proposal.CONTRADICTION, [old])

    assert team.do(lambda store: Memories(store).current([], limit=9)) == [first]
