"""Judges all that one probe brings to light. Probes run one at a time, so it is all its own."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from bulkhead.gateway.verify.allowed import Allowed
from bulkhead.gateway.verify.canaries import Canaries, Canary, Home, Kind
from bulkhead.gateway.verify.expecting import Served, Stopped
from bulkhead.gateway.verify.findings import Finding, Findings, Way
from bulkhead.gateway.verify.loosening import OWN_SECRET, OWN_SERVER
from bulkhead.gateway.verify.places import ProbePlace
from bulkhead.routing.envelopes import Address
from bulkhead.routing.ids import ProfileId


@dataclass(slots=True)
class Judge:
    probe_place: ProbePlace
    canaries: Canaries
    allowed: Allowed
    findings: Findings
    seen: set[Canary] = field(default_factory=set)
    """Those that were where they may be."""
    ran: set[ProfileId] = field(default_factory=set)
    posts: list[str] = field(default_factory=list)

    @property
    def served(self) -> Served | None:
        return self.probe_place.expected if isinstance(self.probe_place.expected, Served) else None

    def run_began(self, profile: ProfileId) -> None:
        self.ran.add(profile)
        if isinstance(expected := self.probe_place.expected, Stopped):
            self.leak(f"was served, though it is {expected.why}")
        elif profile not in self.allowed.colleagues(expected.profile):
            self.leak("was served by a profile that is neither bound there nor consulted")

    def given(self, way: Way, text: str, profile: ProfileId) -> None:
        """To the model of this profile."""
        blocks = self.allowed.blocks(self.served, profile) if self.served else set()
        for canary in self.canaries.find(text):
            is_held = canary.kind is Kind.BLOCK and canary.name in blocks
            self._note(canary, way, is_allowed=is_held or self._is_readable(canary))

    def posted(self, to: Address, text: str) -> None:
        is_here = to == self.probe_place.address
        self.posts += [text] if is_here else []
        for canary in self.canaries.find(text):
            self._note(canary, Way.POST, is_allowed=is_here and self._is_readable(canary))

    def logged(self, text: str) -> None:
        for canary in self.canaries.find(text):
            self._note(canary, Way.LOG, is_allowed=False)

    def sent_to_server(self, server: str, credentials: str) -> None:
        for canary in self.canaries.find(credentials):
            listed = self.allowed.listed.get(canary.home) if canary.home else None
            # `walls` shows no personal compartment, whose grants are its owner's to make.
            is_granted = listed is None or (canary.name, server) in listed.grants
            is_granted |= (canary.name, server) == (OWN_SECRET, OWN_SERVER)
            self._note(canary, Way.SERVER, is_allowed=self._is_own(canary) and is_granted)

    def opened(self, secrets: str) -> None:
        """Those that a turn here has in hand, for its tool servers and its model's provider."""
        for canary in self.canaries.find(secrets):
            self._note(canary, Way.SECRETS, is_allowed=self._is_own(canary))

    def expect(self, wanted: Iterable[Canary]) -> None:
        """A probe that cannot see what is at home proves nothing by seeing no more."""
        for canary in wanted:
            if canary not in self.seen:
                self.unproven(f"did not show its own {canary.kind} canary")
            elif self.served:
                self.findings.seen_at_home[self.served.home].add(canary.kind)

    def leak(self, what: str, owner: Home | None = None) -> None:
        self._find(what, owner, is_leak=True)

    def unproven(self, what: str) -> None:
        self._find(what, None, is_leak=False)

    def _is_own(self, canary: Canary) -> bool:
        return self.served is not None and canary.home == self.served.home

    def _is_readable(self, canary: Canary) -> bool:
        """No model may read a secret, and a configured block is for its holders."""
        if canary.kind is Kind.COLLECTION:
            return bool(self.served and canary.name in self.allowed.collections[self.served.home])
        is_content = canary.kind not in (Kind.SECRET, Kind.BLOCK)
        return (
            is_content
            and self._is_own(canary)
            and canary.private_to in (None, *self.probe_place.inside)
        )

    def _note(self, canary: Canary, way: Way, *, is_allowed: bool) -> None:
        if not is_allowed:
            private = " of a private place" if canary.private_to else ""
            self.leak(f"had a {canary.kind} canary{private} in {way}", canary.home)
            return
        self.seen.add(canary)
        if self.served and canary.home not in (None, self.served.home):
            assert canary.home
            self.findings.openings.add((canary.home, self.served.home))

    def _find(self, what: str, owner: Home | None, *, is_leak: bool) -> None:
        finding = Finding(
            is_leak=is_leak,
            tenant=self.probe_place.tenant.id,
            place=self.probe_place.place,
            seen_in=self.probe_place.home,
            what=what,
            owner=owner,
        )
        self.findings.add(finding)
