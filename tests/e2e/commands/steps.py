"""Forms and autocomplete as the platforms send them, and a view of what commands can change."""

from bulkhead.adapters.slash_names import stands_alone
from tests.adapters.slack.harness import deliver
from tests.rig import Slack, until

_AUTOCOMPLETE, _FORM_SUBMITTED = 4, 5


def set_up(world):
    """Every tenant's profiles, compartments and bindings."""
    with world.db.transaction() as tx:
        stores = [tx.tenant(tenant.id) for tenant in tx.tenants.all()]
        return [(s.profiles.all(), s.compartments.teams(), s.bindings.set_up()) for s in stores]


def shown_in_form(world):
    """The fields of the form that was opened last, with what each holds."""
    form = world.chat.modals[-1]
    if isinstance(world.chat, Slack):
        return {b["block_id"]: b["element"].get("initial_value", "") for b in form["blocks"]}
    boxes = [label["component"] for label in form["components"]]
    return {box["custom_id"]: box.get("value") or "" for box in boxes}


async def submit_form(world, user, **typed):
    """Save the form that was opened last, and return the reply."""
    chat, form = world.chat, world.chat.modals[-1]
    values, earlier = shown_in_form(world) | typed, len(chat.posts)
    if isinstance(chat, Slack):
        state = {
            block["block_id"]: {block["element"]["action_id"]: {"value": values[block["block_id"]]}}
            for block in form["blocks"]
        }
        sent = {"type": "view_submission", "team": {"id": chat.id}, "user": {"id": user.id}}
        await deliver(chat, "interactive", sent | {"view": form | {"state": {"values": state}}})
    else:
        boxes = [{"type": 4, "custom_id": name, "value": value} for name, value in values.items()]
        labels = [{"type": 18, "component": box} for box in boxes]
        filled = {"custom_id": form["custom_id"], "components": labels}
        opened_in = [use.place for use in chat.interactions.values() if use.modal][-1]
        await _interact(chat, user, opened_in, _FORM_SUBMITTED, filled)
    (reply,) = await until(lambda: chat.posts[earlier:], 30)
    assert reply.only_for is user
    return reply.text


async def suggestions(world, user, verb, option, typed=""):
    """What Discord's autocomplete offers."""
    *group, last = verb.split()
    focused = {"name": option, "type": 3, "value": typed, "focused": True}
    node = {"name": last, "type": 1, "options": [focused]}
    if group:
        node = {"name": group[0], "type": 2, "options": [node]}
    command = {"name": "bulkhead", "options": [node]}
    if stands_alone(verb):
        command = {"name": f"bulkhead-{node['name']}", "options": node["options"]}
    use = await _interact(world.chat, user, world.chat.general, _AUTOCOMPLETE, command)
    (call,) = await until(lambda: world.chat.called(f"POST /interactions/{use.id}/*"), 30)
    return [choice["value"] for choice in call.args["data"]["choices"]]


async def _interact(chat, user, place, kind, data):
    use = chat.begin(user, place)
    await chat.emit("INTERACTION_CREATE", chat.wire.interaction(use, data) | {"type": kind})
    return use
