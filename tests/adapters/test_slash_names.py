from bulkhead.adapters.commands import CommandSpec
from bulkhead.adapters.discord.tree import command_trees
from bulkhead.gateway.operations.commands import SPECS


def characters(node):
    own = sum(len(node.get(key, "")) for key in ("name", "description", "value"))
    return own + sum(map(characters, [*node.get("options", []), *node.get("choices", [])]))


def test_every_command_fits_discord_and_so_do_fifty_new_words():
    new = [CommandSpec(f"word{number} list", "List them") for number in range(50)]

    trees = {tree["name"]: tree for tree in command_trees([*SPECS, *new]) if "options" in tree}

    assert len(trees) <= 100
    assert all(len(tree["options"]) <= 25 and characters(tree) <= 8000 for tree in trees.values())
    assert {"bind", "memory", "help"} <= {word["name"] for word in trees["bulkhead"]["options"]}
    assert [word["name"] for word in trees["bulkhead-word7"]["options"]] == ["list"]
