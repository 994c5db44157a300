"""Discord's ids do not tell a thread from a channel, so a file can bind one as the other."""

from dataclasses import replace

from bulkhead.gateway.db.stores import TenantStore
from bulkhead.routing.bindings import Binding, State
from bulkhead.routing.envelopes import Location
from bulkhead.routing.ids import ChannelId
from bulkhead.routing.places import Place


def bindings_over(store: TenantStore, here: Location, *also: Place) -> dict[Place, Binding]:
    """Those along its chain, and at `also`. A thread bound only as a channel counts as closed.

    Somebody meant it to differ from its parent, so it must not fall through to that.
    """
    if not (here.space and here.space.traits.threads_are_channels and here.thread):
        return store.bindings.along([*here.chain, *also])
    as_channel = Place.of_channel(here.space, ChannelId(here.thread))
    thread = Place.of_thread(here.space, here.channel, here.thread)
    found = store.bindings.along([*here.chain, *also, as_channel])
    misplaced, own = found.pop(as_channel, None), found.get(thread) or Binding(place=thread)
    if misplaced and misplaced.state is not State.INHERITS and own.state is State.INHERITS:
        found[thread] = replace(own, state=State.CLOSED)
    return found
