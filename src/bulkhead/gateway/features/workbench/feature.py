from bulkhead.gateway.contracts.feature import Feature
from bulkhead.gateway.contracts.hooks import TurnHooks
from bulkhead.gateway.features.workbench import run_code, skill_read, skill_section
from bulkhead.gateway.features.workbench.queries import WorkingFiles

FEATURE = Feature(
    name="workbench",
    tools=(run_code.RUN_CODE, skill_read.SKILL_READ),
    context=(skill_read.SOURCE,),
    sections=(skill_section.SECTION,),
    profile_fields=(skill_section.PROFILE_FIELDS,),
    compartment_fields=(skill_section.COMPARTMENT_FIELDS,),
    hooks=TurnHooks(
        on_reset=lambda store, session: WorkingFiles(store).clear(session),
        explain=run_code.explain,
    ),
)
