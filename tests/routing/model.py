"""The routing rules, written a second time. It imports nothing of Bulkhead's.

A place is a path from the space down: (), ("a",), ("a", "1"), ("a", "1", "x"). The category "-"
stands for none, and is never bound.
"""

from collections import Counter
from itertools import count

CHANNEL, THREAD = 2, 3


class Model:
    def __init__(self):
        self.profiles, self.homes = {}, {}
        self.closed, self.paused = set(), set()
        self.eras = Counter()
        self._numbers = count()

    def bind(self, place, profile, home):
        """`home` is a compartment's name, "per thread", or None to leave it unsaid."""
        self._rehome(place, home or self.homes.get(place) or self._default_home(place))
        self.profiles[place] = profile

    def unbind(self, place):
        self.inherit(place)
        self.closed.add(place)

    def inherit(self, place):
        self._rehome(place, None)
        self.profiles.pop(place, None)

    def pause(self, place):
        self.paused.add(place)

    def resume(self, place):
        self.paused.discard(place)

    def serves(self, place):
        """The profile, what the compartment is, and the conversation's era. None for a refusal."""
        outwards = [place[:length] for length in range(len(place), -1, -1)]
        giver = next((p for p in outwards if self.homes.get(p)), None)
        if giver is None:
            return None
        involved = [p for p in outwards if len(p) >= min(len(giver), CHANNEL)]
        if (self.closed | self.paused) & set(involved):
            return None
        profile = next(self.profiles[p] for p in outwards if p in self.profiles)
        home = self.homes[giver]
        if home in ("per channel", "per thread"):
            owner = place if home == "per thread" else place[:CHANNEL]
            home = tuple((p, self.eras[p]) for p in involved if len(p) <= len(owner))
        return profile, home, [self.eras[p] for p in involved]

    def _default_home(self, place):
        if len(place) == THREAD:
            return None
        return next(self._numbers) + 1 if len(place) == CHANNEL else "per channel"

    def _rehome(self, place, home):
        if place in self.closed or home != self.homes.get(place):
            self.eras[place] += 1
        self.homes[place] = home
        self.closed.discard(place)
        self.paused.discard(place)
