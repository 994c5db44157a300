"""The command that a thumb on a post becomes, so that it is routed and admitted as any other."""

from bulkhead.adapters.commands import CommandSpec, Option

RATE = CommandSpec(
    "feedback rate",
    "Rate an answer",
    (
        Option("post", "Any post of the answer", required=True),
        Option("as", "How it was", required=True, choices=("good", "poor")),
        Option("withdraw", "Take that rating back", choices=("yes",)),
    ),
    listed=False,
)
