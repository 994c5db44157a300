"""What a voice does to a turn."""

from bulkhead.adapters.protocol import Appearance
from bulkhead.gateway.contracts.context import ContextSource, Placement, Proposed, Reading
from bulkhead.gateway.contracts.hooks import TurnHooks
from bulkhead.gateway.db.stores import CompartmentStore
from bulkhead.gateway.db.tables.handling import No
from bulkhead.gateway.features.voice.queries import Voices
from bulkhead.gateway.services.prompt.quoting import in_quotes


def _read(reading: Reading) -> Proposed:
    if reading.scope.compartment.owner:
        return Proposed()
    voice = Voices(reading.store).get()
    name = voice.display_name and f"Here your name is {in_quotes(voice.display_name)}."
    return Proposed(after_persona="\n\n".join(filter(None, [name, voice.instructions])))


def _appearance(store: CompartmentStore) -> Appearance | None:
    voice = Voices(store).get()
    name, picture = voice.display_name, voice.picture
    return Appearance(name, picture) if name or picture else None


SOURCE = ContextSource(
    read=_read,
    placement=Placement.BEFORE_CONVERSATION,
    share=0,
    peoples_rows=No("a voice is set-up, and has no author"),
)
HOOKS = TurnHooks(appearance=_appearance)
