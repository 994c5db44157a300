"""Forms and autocomplete as the platforms send them, and a view of what commands can change."""

from bulkhead.adapters.slack.blocks import FIELD_ACTION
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
        return {b["block_id"]: _held_on_slack(b["element"]) for b in form["blocks"]}
    boxes = [label["component"] for label in form["components"]]
    return {box["custom_id"]: _held_on_discord(box) for box in boxes}


def pickers_in_form(world):
    """The values that each of its pickers offers."""
    form = world.chat.modals[-1]
    if isinstance(world.chat, Slack):
        boxes = {block["block_id"]: block["element"] for block in form["blocks"]}
    else:
        boxes = {each["component"]["custom_id"]: each["component"] for each in form["components"]}
    return {
        name: [option["value"] for option in box["options"]]
        for name, box in boxes.items()
        if "options" in box
    }


def _held_on_slack(element):
    return element.get("initial_option", {}).get("value") or element.get("initial_value", "")


def _held_on_discord(box):
    picked = [option["value"] for option in box.get("options", ()) if option["default"]]
    return box.get("value") or "".join(picked)


def _sent_by_slack(value, is_picker):
    return (
        {"selected_option": {"value": value} if value else None} if is_picker else {"value": value}
    )


def _sent_by_discord(value, is_picker):
    return (
        {"type": 3, "values": [value] if value else []}
        if is_picker
        else {"type": 4, "value": value}
    )


async def submit_form(world, user, **typed):
    """Save the form that was opened last, and return the reply."""
    chat, form = world.chat, world.chat.modals[-1]
    values, earlier = shown_in_form(world) | typed, len(chat.posts)
    pickers = pickers_in_form(world)
    if isinstance(chat, Slack):
        state = {
            name: {FIELD_ACTION: _sent_by_slack(value, name in pickers)}
            for name, value in values.items()
        }
        sent = {"type": "view_submission", "team": {"id": chat.id}, "user": {"id": user.id}}
        await deliver(chat, "interactive", sent | {"view": form | {"state": {"values": state}}})
    else:
        boxes = [
            {"custom_id": name} | _sent_by_discord(value, name in pickers)
            for name, value in values.items()
        ]
        labels = [{"type": 18, "component": box} for box in boxes]
        filled = {"custom_id": form["custom_id"], "components": labels}
        opened_in = [use.place for use in chat.interactions.values() if use.modal][-1]
        await _interact(chat, user, opened_in, _FORM_SUBMITTED, filled)
    (reply,) = await until(lambda: [post for post in chat.posts[earlier:] if post.only_for], 30)
    assert reply.only_for is user
    return reply.text


async def bind_again(world, place):
    """A bare `bind`, whose form is saved as it stands."""
    await world.command(world.admin, place, "bind")
    return await submit_form(world, world.admin)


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
