"""A compartment's voice in the console."""

from dataclasses import asdict

from bulkhead.gateway.contracts.options import NONE
from bulkhead.gateway.contracts.pages import Facts, Form, Link, OpenCompartment, Tab, View, Visit
from bulkhead.gateway.features.voice.queries import Voice, Voices


def _facts(opened: OpenCompartment) -> Facts:
    return {name: text or NONE for name, text in asdict(Voices(opened.store).get()).items()}


def show(visit: Visit, opened: OpenCompartment) -> View:
    return View("voice/voice.html", voice=Voices(opened.store).get(), seen=_facts(opened))


TABS = (Tab("/voice", show, link=Link("Voice", 50)),)
FORMS = (
    Form(
        "compartment voice",
        None,
        about=["compartment"],
        prose=["instructions"],
        labels={"display_name": "Name"},
        team_facts=_facts,
        cleared_by_none=list(asdict(Voice())),
    ),
)
