"""What a thumb does, and the comment that may follow a poor rating."""

from bulkhead.adapters.commands import Button, CommandSpec, Field, Form, Option, Reply
from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.contracts.commands import Call, Command, Stores
from bulkhead.gateway.contracts.ratings import RATE
from bulkhead.gateway.db.queries.transcript import Kind
from bulkhead.gateway.features.feedback.queries import Ratings
from bulkhead.routing.ids import MessageId
from bulkhead.routing.scope import Scope

_COMMENT_CHARACTERS = 1_000


async def rate(call: Call) -> Reply:
    def work(stores: Stores, scope: Scope) -> Reply:
        ratings, good = Ratings(stores.compartment), call.values["as"] == "good"
        post = MessageId(call.values["post"])
        answer = stores.compartment.transcript.answer_posted_as(post, [scope.conversation])
        trace = ratings.trace_of(answer) if answer else None
        if answer is None or trace is None:
            raise Refusal("That is not one of my recent answers here.")
        if "withdraw" in call.values:
            ratings.withdraw(trace, scope.person, good=good)
            return Reply("Your rating is withdrawn.")
        ratings.rate(trace, scope.person, answer.private_to, good=good)
        if good or scope.compartment.owner:  # Nobody else can read a personal compartment.
            return Reply("Thank you.")
        return Reply(
            "You rated my answer as poor. If you like, tell the staff what was wrong.",
            (Button("Add a comment", f"{_COMMENT.verb} {trace}"),),
        )

    return await call.in_scope(work)


async def comment(call: Call) -> Reply:
    trace, text = call.values["id"], call.values.get("text", "")

    def work(stores: Stores, scope: Scope) -> Reply:
        ratings = Ratings(stores.compartment)
        answer = ratings.said(trace, Kind.ANSWER, scope.inside)
        if answer is None or not ratings.has_rated(trace, scope.person):
            raise Refusal("You have no rating of that answer here.")
        if not text:
            action = f"{_COMMENT.verb} {trace}"
            field = Field("text", "What was wrong?", max_length=_COMMENT_CHARACTERS)
            form = Form("Comment", action, (field,))
            return Reply(f"Mention me with `!{action}` and your comment.", form=form)
        if len(text) > _COMMENT_CHARACTERS:
            raise Refusal(f"A comment may have {_COMMENT_CHARACTERS:,} characters at most.")
        ratings.comment(trace, scope.person, text, answer.private_to)
        return Reply("Thank you. Staff can read that beside the answer.")

    return await call.in_scope(work)


_COMMENT = CommandSpec(
    "feedback comment",
    "Say what was wrong with an answer",
    (Option("id", "The answer", required=True), Option("text", "The comment", takes_rest=True)),
    listed=False,
)

COMMANDS = (Command(RATE, rate), Command(_COMMENT, comment))
