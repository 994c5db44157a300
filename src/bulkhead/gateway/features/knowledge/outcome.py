"""What became of a batch of documents."""

from dataclasses import dataclass, field

from bulkhead.adapters.markdown import code, escape
from bulkhead.adapters.wording import counted
from bulkhead.gateway.services.documents.document import label


@dataclass(slots=True)
class Outcome:
    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    removed: int = 0
    problems: list[tuple[str, str]] = field(default_factory=list)
    """Each a document's name, and why it is not in."""

    def describe(self, most_problems: int | None = None) -> str:
        """In Markdown."""
        counts = {
            "added": self.added,
            "replaced": self.replaced,
            "removed": self.removed,
            "unchanged": self.unchanged,
            "not read": len(self.problems),
        }
        parts = [
            f"{counted(number, 'document')} {what}" for what, number in counts.items() if number
        ]
        named = self.problems[:most_problems]
        lines = [f"- {code(label(name))}: {escape(why)}." for name, why in named]
        if rest := len(self.problems) - len(named):
            lines.append(f"- {rest:,} more.")
        return "\n".join([f"{', '.join(parts) or 'No documents'}.", *lines])
