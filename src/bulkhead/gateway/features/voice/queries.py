"""Reads, checks and keeps a compartment's voice."""

import re
from dataclasses import asdict, dataclass, replace

from bulkhead.gateway.base.refusal import Refusal
from bulkhead.gateway.db.handle import CompartmentTopic
from bulkhead.gateway.db.queries.audit import Audit, AuditKind
from bulkhead.gateway.features.voice.tables import voices

_LONGEST = {"instructions": 3_000, "display_name": 80, "picture": 255}
"""What a form in Slack holds, and what Slack takes for a post's name and picture."""
_PICTURE = re.compile(r"https://[^\s/@]+/\S+")


@dataclass(frozen=True, slots=True)
class Voice:
    """What is empty is left to the profile, or to the bot."""

    instructions: str = ""
    display_name: str = ""
    picture: str = ""

    def check(self) -> None:
        for name, text in asdict(self).items():
            if len(text) > _LONGEST[name]:
                raise Refusal(f"`{name}` has {_LONGEST[name]:,} characters at most.")
        if not self.display_name.isprintable():
            raise Refusal("`display_name` is one line of visible characters.")
        if self.picture and not (self.picture.isprintable() and _PICTURE.fullmatch(self.picture)):
            raise Refusal("`picture` is the address of an image, and starts with `https://`.")


class Voices(CompartmentTopic):
    def get(self) -> Voice:
        row = self._db.find(voices).first()
        return Voice(row.instructions, row.display_name, row.picture) if row else Voice()

    def change(self, **wanted: str) -> list[str]:
        """Returns the fields that were otherwise before."""
        old = self.get()
        new = replace(old, **wanted)
        new.check()
        if changed := [name for name in wanted if getattr(old, name) != wanted[name]]:
            self._db.upsert(voices, **asdict(new))
            Audit(self._db).record(
                AuditKind.ADMIN, "voice.set", compartment=self._db.compartment_id, fields=changed
            )
        return changed
