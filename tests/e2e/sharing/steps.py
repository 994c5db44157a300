"""What the tests of blocks, consults and teams share."""

from types import SimpleNamespace

from bulkhead.gateway.features.blocks.queries import Blocks
from tests.rig import tool_call

FRIDAY, MONDAY = "Release window: Friday", "Release window: Monday"


async def share(world, settings="", *, kind="public"):
    """The block `release`, which `legal` writes in `internal` and all of `acme` reads."""
    writer = await world.channel("legal", kind, compartment="internal")
    reader = await world.channel(compartment="acme")
    world.apply(f"""
        [blocks.release]
        text = "{FRIDAY}"
        limit = 100
        readers = ["acme"]
        writer = "internal/legal"
        {settings}
    """)
    return SimpleNamespace(writer=writer, reader=reader)


def update(text=MONDAY, label="release", **more):
    return tool_call("block_update", label=label, text=text, **more)


def text_of(world, label="release"):
    with world.db.transaction() as tx:
        blocks = Blocks(tx.tenant(tx.tenants.named("example").id))
        return blocks.current(blocks.labelled(label)).text


def by_persona(world, **behaviours):
    """Each profile whose persona is `You are NAME.` takes its steps, and then answers."""

    def respond(prompt):
        (name,) = [name for name in behaviours if f"You are {name}." in prompt.system]
        steps = behaviours[name][len(prompt.tool_results) :]
        step = steps[0] if steps else f"{name} has finished."
        return step(prompt) if callable(step) else step

    world.model.respond = respond


def prompts_of(world, name):
    return [prompt for prompt in world.model.requests if f"You are {name}." in prompt.system]


def profiles(**settings):
    return "".join(
        f'[profiles.{name}]\npersona = "You are {name}."\n{more}\n'
        for name, more in settings.items()
    )
