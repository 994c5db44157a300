"""`walls`: every opening of a compartment, with who made it and when."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from bulkhead.adapters.commands import CommandSpec, Option, Reply
from bulkhead.adapters.markdown import code
from bulkhead.adapters.wording import clip, counted
from bulkhead.gateway.admin.call import Call, Command, Refusal
from bulkhead.gateway.admin.describe import compartment_of, describe_route, route_along
from bulkhead.gateway.admin.doors import Door, assistants_at, doors_of
from bulkhead.gateway.admin.paging import PAGE, paged
from bulkhead.gateway.admin.sharing import seat_of
from bulkhead.gateway.resolution.names import fold_name
from bulkhead.gateway.store.blocks import Holder
from bulkhead.gateway.store.handle import CompartmentKey
from bulkhead.gateway.store.transaction import TenantStore, Transaction
from bulkhead.gateway.tools.links import secrets_needed, sign_in_record
from bulkhead.routing.bindings import Compartment, Profile
from bulkhead.routing.policy import Policy, Source
from bulkhead.routing.roles import Role

_OTHERS_NAMED = 20


async def walls(call: Call) -> Reply:
    def read(tx: Transaction) -> Reply:
        chosen = _chosen(call, tx.tenant(call.tenant.id))
        lines = [line for each in chosen for line in _Openings(call, tx, each).lines()]
        if not lines:
            return Reply("There is no compartment yet.")
        return paged(call, f"walls {chosen[0].name}", "**Openings**", lines)

    return await call.db.read(read)


def _chosen(call: Call, store: TenantStore) -> list[Compartment]:
    typed = call.values.get("compartment")
    if typed:
        found = store.compartments.team_named(fold_name(typed))
    elif call.chat:
        found = compartment_of(store, route_along(store, call.chat.location.chain))
    else:
        return store.compartments.teams()
    if found is None or call.confined_to not in (None, found.made_in):
        which = code(clip(typed, 60)) if typed else "of yours that serves all of this place"
        raise Refusal(f"There is no team compartment {which}. Name one that `routes` shows.")
    return [found]


@dataclass(frozen=True, slots=True)
class _Openings:
    call: Call
    tx: Transaction
    compartment: Compartment

    @property
    def _store(self) -> TenantStore:
        return self.tx.tenant(self.call.tenant.id)

    def lines(self) -> list[str]:
        doors = doors_of(self._store, self.compartment)
        assistants = assistants_at(self._store, doors)
        kinds = {
            "Places that share it": list(map(self._place, doors)),
            "Blocks": list(
                map(self._block, self._store.holders.in_compartment(self.compartment.id))
            ),
            "Secrets granted": list(self._secrets(assistants)),
            "Consults": list(self._consults(assistants)),
        }
        lines = [f"\nCompartment `{self.compartment.name}`"]
        for kind, items in kinds.items():
            lines += [f"- {kind}:" + ("" if items else " none"), *(f"  - {item}" for item in items)]
        return lines

    def _place(self, door: Door) -> str:
        if self.call.confined_to not in (None, door.place.space):
            return "A place in another space"
        binding = door.route.nearest
        made = _made("Bound", binding.bound_by, binding.bound_at)
        return f"{self.call.name(door.place)}: {describe_route(self._store, door.route)}. {made}"

    def _block(self, holder: Holder) -> str:
        (block,) = self._store.blocks.by_id([holder.block])
        profile = seat_of(self._store, holder).profile
        by = f"profile `{profile.name}`" if profile else "every profile"
        everyone = self._store.holders.of_block(block.id)
        others = [each for each in everyone if each.compartment != holder.compartment]
        others.sort(key=lambda each: not each.writes)
        named = list(map(self._other, others[:_OTHERS_NAMED]))
        named += [counted(len(others) - _OTHERS_NAMED, "other")] if others[_OTHERS_NAMED:] else []
        parts = [
            f"`{block.label}` is {'written' if holder.writes else 'read'} by {by} here,",
            "**outsiders included**." if holder.outsiders else "but never where outsiders read.",
            f"Also held by {', '.join(named)}." if named else "No other compartment holds it.",
            "Writes need no review." if others and not block.review else "",
            _made("Attached", holder.made_by, holder.made_at),
        ]
        return " ".join(filter(None, parts))

    def _other(self, holder: Holder) -> str:
        seat = seat_of(self._store, holder)
        is_known = self.call.confined_to in (None, seat.compartment.made_in)
        name = f"`{seat}`" if is_known else "a compartment of another space"
        return f"{name} (writes it)" if holder.writes else name

    def _secrets(self, assistants: list[Profile]) -> Iterator[str]:
        owner = CompartmentKey(self.call.tenant.id, self.compartment.id)
        secrets = {secret.name: secret for secret in self.tx.compartment(owner).secrets.all()}
        policies = [Policy(Source.PROFILE, rules=profile.tools) for profile in assistants]
        for name, server in self._store.tool_servers.all().items():
            if any(policy.may_grant_under(f"{name}_") for policy in policies):
                granted = {secret: f"`{secret}`" for secret in secrets_needed(server)}
                for record, what in (granted | {sign_in_record(name, server): "A sign-in"}).items():
                    if secret := secrets.get(record):
                        made = _made("Set", secret.set_by, secret.set_at)
                        yield f"{what} goes to tool server `{name}`. {made}"
        for secret in secrets.values():
            if secret.name.endswith("_API_KEY"):
                made = _made("Set", secret.set_by, secret.set_at)
                yield f"`{secret.name}` goes to that provider, if one of its models is used. {made}"

    def _consults(self, assistants: list[Profile]) -> Iterator[str]:
        names = {profile.id: profile.name for profile in assistants}
        for profile in assistants:
            verb = "is a team with" if profile.team else "may consult"
            for other, (by, at) in self._store.profiles.colleagues(profile.id).items():
                opening = f"`{profile.name}` {verb} `{names[other]}`"
                if profile.team and other in profile.team.workers:
                    coordinator = names[profile.team.stages[0].profile]
                    opening += f", whose blocks `{coordinator}` reads too"
                yield f"{opening}. {_made('Arranged', by, at)}"


def _made(verb: str, by: str | None, at: datetime | None) -> str:
    return f"{verb} by `{by}` on {at:%Y-%m-%d %H:%M} UTC." if by and at else ""


_COMPARTMENT = Option("compartment", "By default this place’s, or in the shell all", completes=True)
_SPEC = CommandSpec("walls", "List every opening of a compartment", (_COMPARTMENT, PAGE))

COMMANDS = (Command(_SPEC, walls, Role.SPACE_ADMIN),)
