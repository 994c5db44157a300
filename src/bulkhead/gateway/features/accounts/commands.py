"""`account show`, `account link` and `account unlink`. Each acts on the caller's account alone."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from bulkhead.adapters.commands import Button, CommandSpec, Option, Reply, Via
from bulkhead.adapters.markdown import escape
from bulkhead.adapters.wording import clip, visible
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command
from bulkhead.gateway.contracts.confirming import confirming, insist_on_yes, yes_button
from bulkhead.gateway.db.queries.links import Account
from bulkhead.gateway.db.queries.private_doors import private_doors_of
from bulkhead.gateway.features.accounts.codes import shown
from bulkhead.gateway.features.accounts.linking import CODE_MINUTES, Linking, Pair
from bulkhead.gateway.features.accounts.queries import LinkCodes
from bulkhead.routing.bindings import State
from bulkhead.routing.envelopes import Standing

T = TypeVar("T")

PROCEED = "account proceed"
_WRONG_CODE = (
    f"That code does not work. A code works once, for {CODE_MINUTES} minutes, from an account in "
    "another workspace or server of this organisation. `account link` makes a new one."
)
_BOTH_USE = (
    "Both accounts will use the personal compartment of {which}, in their DMs and behind their "
    "private doors. Discord's administrators can read a door there."
)


async def show(call: Call) -> Reply:
    def read(linking: Linking) -> tuple[str, Pair | None]:
        offer = LinkCodes(linking.store).made_by(linking.me.person)
        waiting = linking.pair(offer.id) if offer and offer.agreed else None
        return f"{_about_link(linking)}\n\n{_about_doors(call, linking)}", waiting

    text, waiting = await _step(call, read)
    return await _question_to_maker(call, waiting) if waiting else Reply(text)


async def link(call: Call) -> Reply:
    if "code" not in call.values:
        code = await _step(call, lambda linking: linking.make_code(call.here.address))
        return Reply(
            f"From your other account, within {CODE_MINUTES} minutes, run `account link` with "
            f"the code `{shown(code)}`. Give it to nobody else.\n\n"
            f"{_BOTH_USE.format(which='**this** account')} "
            "To keep the other's instead, start from there."
        )
    pair = await _step(call, lambda linking: linking.answer(call.values["code"]))
    if pair is None:
        raise Refusal(_WRONG_CODE)
    return Reply(
        f"That code was made by {await _introduce(call, pair.maker)}. **Go on only "
        "if that is you:** whoever has that account will read what you tell me privately.\n\n"
        f"{_BOTH_USE.format(which='**that** account')} This account's own is kept for when you "
        "unlink, but its schedules end as they fall due.",
        _buttons(pair),
    )


async def confirm(call: Call) -> Reply:
    chat, offer = call.here, call.values["id"]
    if chat.via is not Via.BUTTON:
        raise Refusal("Only the button confirms a link, since it comes with who is asking.")
    pair = await _step(call, lambda linking: linking.pair(offer))
    if str(pair.answerer) == call.author:
        question = await _question_to_maker(call, pair)
        if await _step(call, lambda linking: linking.agree(offer)):
            call.platforms.ask(pair.maker, pair.offer.address, question)
        text = f"Now confirm from `{pair.maker}`. If I have not asked there, run `account show`."
        return Reply(text, spends_buttons=True)
    other = await _introduce(call, pair.answerer)
    await _step(call, lambda linking: linking.complete(offer))
    notice = f"This account is now linked to `{pair.maker}`, and uses its personal compartment."
    call.platforms.tell(pair.answerer, f"{notice} `account unlink` ends that.")
    return Reply(f"Linked to {other}. `account unlink` ends that.", spends_buttons=True)


async def cancel(call: Call) -> Reply:
    await _step(call, lambda linking: linking.cancel(call.values["id"]))
    return Reply("Nothing was linked, and the code is spent.", spends_buttons=True)


async def unlink(call: Call) -> Reply:
    def part(linking: Linking) -> Account:
        about = _about_link(linking)
        other = linking.unlink()
        insist_on_yes(
            call,
            f"{about} Unlink them? Each gets its own compartment back. What was said while they "
            "were linked stays in the one that they used.",
        )
        return other

    other = await _step(call, part)
    outcome = "and uses its own personal compartment"
    call.platforms.tell(other, f"This account was unlinked by `{call.author}`, {outcome}.")
    return Reply(f"This account is unlinked from `{other}`, {outcome}.")


async def _step(call: Call, work: Callable[[Linking], T]) -> T:
    chat = call.here
    return await call.edit(lambda change: work(Linking.begin(change, chat.space, chat.speaker.id)))


async def _introduce(call: Call, account: Account) -> str:
    """Who it is, by its platform's word just now. Anyone can take a name, so the id is given."""
    person = await call.platforms.identify(account)
    if person.standing is Standing.SUSPENDED:
        raise Refusal("The other account is no longer active, so it cannot be linked.")
    return f"**{escape(visible(clip(person.name, 80)))}** (`{account}`)"


async def _question_to_maker(call: Call, pair: Pair) -> Reply:
    return Reply(
        f"Your link code was typed by {await _introduce(call, pair.answerer)}. "
        "**Go on only if that is you:** that account will have all of your personal compartment, "
        "with its memories, files and secrets.",
        _buttons(pair),
    )


def _buttons(pair: Pair) -> tuple[Button, ...]:
    return (
        Button("That is me", f"account confirm {pair.offer.id}", primary=True),
        Button("Cancel", f"account cancel {pair.offer.id}"),
    )


def _about_link(linking: Linking) -> str:
    links, me = linking.store.links, linking.me
    other = next((each for each in links.accounts(me.person) if each != me), None)
    if other is None:
        return f"This account, `{me}`, is not linked. `account link` links it to another of yours."
    whose = "this one" if links.of(me.person).keeper == me.person else "that one"
    return f"This account is linked to `{other}`, and both use {whose}'s personal compartment."


def _about_doors(call: Call, linking: Linking) -> str:
    lines = [
        f"- {call.name(door.place)}" + ("" if door.state is State.ACTIVE else " (paused)")
        for account in linking.store.links.accounts(linking.me.person)
        for door in private_doors_of(linking.store.bindings, account)
    ]
    if not lines:
        return "You have no private door. `account accept` makes a private channel one."
    return "\n".join(["**Private doors**", *lines])


def account_verb(verb: str, purpose: str, *options: Option) -> CommandSpec:
    return CommandSpec(verb, purpose, options)


def _button_verb(verb: str, purpose: str) -> CommandSpec:
    return replace(account_verb(verb, purpose, Option("id", "Which", required=True)), listed=False)


_CODE = Option("code", "The code that your other account was given", takes_rest=True)

COMMANDS = (
    Command(account_verb("account show", "Show your linked account and your private doors"), show),
    Command(account_verb("account link", "Link this account to another of yours", _CODE), link),
    Command(
        account_verb("account unlink", "Give each linked account its own compartment back"),
        confirming(unlink, PROCEED),
    ),
    Command(_button_verb("account confirm", "Say that the other account is yours"), confirm),
    Command(_button_verb("account cancel", "Give up a link that is being made"), cancel),
    yes_button(PROCEED),
)
