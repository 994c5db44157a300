from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.features.voice import commands, pages, section, turns

FEATURE = Feature(
    name="voice",
    commands=commands.COMMANDS,
    compartment_fields=[section.COMPARTMENT_FIELDS],
    tabs=pages.TABS,
    forms=pages.FORMS,
    context=(turns.SOURCE,),
    hooks=turns.HOOKS,
)
