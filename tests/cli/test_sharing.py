"""Blocks and teams in the tenant file and the shell."""

import pytest

from tests.cli.shell import NORTHWIND

TWO = (
    NORTHWIND
    + """
[profiles.ops]
persona = "Ops."
[[bindings]]
place = "slack:T0001/C0002"
profile = "ops"
compartment = "internal"
[[bindings]]
place = "slack:T0001/C0003"
profile = "support"
compartment = "clients"
admit = "guests"
"""
)
RELEASE = '[blocks.release]\ntext = "Friday"\nreaders = ["acme"]\nwriter = "internal/ops"\n'


def test_apply_sets_a_text_once_and_leaves_what_an_admin_detached(shell):
    assert "+ block release is written by internal/ops" in shell.apply(TWO + RELEASE)
    shell.run("block edit release --text Monday")
    assert "Nothing to change" in shell.apply(TWO + RELEASE)
    assert "Monday" in shell.run("block show release")

    shell.run("block detach release --holders acme")
    assert "! block release is not attached to acme" in shell.apply(TWO + RELEASE)
    assert "release" not in shell.run("walls acme")
    assert "+ block release is read by acme" in shell.apply(TWO + RELEASE, "--force")

    swapped = '[blocks.release]\nreaders = ["internal/ops"]\nwriter = "acme"'
    assert "~ block release is written by acme" in shell.apply(TWO + swapped)
    assert "- block release from internal/ops" in shell.apply(
        TWO + "[blocks.release]\nreaders = []"
    )
    assert "- block release" in shell.apply(TWO + "[blocks.release]\nremoved = true")


def test_the_shell_confirms_outsiders_too_and_walls_lists_every_compartment(shell):
    shell.apply(TWO + RELEASE)

    assert "outsiders included" in shell.fails("block attach release --holders clients")
    assert "release" not in shell.run("walls clients")
    shell.run("block attach release --holders clients --confirm yes")

    walls = shell.run("walls")
    assert walls.count("release is") == 3 and walls.count("outsiders included") == 1


def test_walls_lists_a_thread_that_follows_a_wide_binding_and_what_a_coordinator_reads(shell):
    thread = "slack:T0001/C0009/1700000000.000100"
    sections = f"""
        [teams.desk]
        coordinator = "ops"
        workers = ["support"]
        [[bindings]]
        place = "slack:T0001"
        profile = "support"
        compartment = "everyone"
        [[bindings]]
        place = "{thread}"
        profile = "desk"
        admit = "guests"
    """
    shell.apply(TWO + sections)

    walls = shell.run("walls everyone")
    assert thread in walls and thread not in shell.run("walls acme")
    assert "desk is a team with support, whose blocks ops reads too" in walls
    assert "outsiders read" in shell.apply(TWO + '[blocks.b]\nreaders = ["everyone"]', status=1)


def test_doctor_warns_of_too_many_blocks_on_one_assistant(shell):
    def blocks(count, text):
        section = '[blocks.b{}]\ntext = "{}"\nlimit = 20000\nreaders = ["acme"]\n'
        return TWO + "".join(section.format(f"{len(text)}-{n}", text) for n in range(count))

    shell.apply(blocks(8, "x"))
    assert "warn Blocks" not in shell.run("doctor")
    shell.apply(blocks(9, "x"))
    assert "warn Blocks: northwind: acme/support holds 9 blocks" in shell.run("doctor")
    shell.apply(blocks(3, "x" * 15_000))
    assert "not all fit" in shell.run("doctor")


def pipeline(*stages):
    return f"[teams.t]\nstages = [{', '.join(f'{{ {stage} }}' for stage in stages)}]"


FAULTS = {
    '[blocks.b]\nreaders = ["acne"]': "blocks.b: There is no compartment `acne`. Did you mean",
    '[blocks.b]\nwriter = "acme/opz"': "no profile `opz`",
    '[blocks.b]\nwriter = ["acme", "internal"]': "one writer, and this names acme and internal",
    '[blocks.b]\ntext = "four"\nlimit = 3': "the block’s limit is 3",
    '[blocks.b]\nreaders = ["clients"]': 'write outsiders = ["clients"]',
    '[blocks.b]\nreader = ["acme"]': "Did you mean `readers`?",
    '[profiles.a]\npersona = "A."\nconsults = ["nobody"]': "no profile `nobody`",
    '[teams.t]\ncoordinator = "ops"\nworkers = ["suport"]': "teams.t: There is no profile `suport`",
    '[teams.t]\ncoordinator = "ops"\nworkers = ["ops"]': "cycle: `ops` asks `ops`",
    '[teams.t]\ncoordinator = "ops"\nworkers = ["t"]': "`t` is a member of itself",
    '[teams.t]\ncoordinator = "ops"\nworkers = ["a"]\n'
    '[profiles.a]\npersona = "A."\nconsults = ["ops"]': "teams.t: there is a cycle",
    '[teams.t]\ncoordinator = "ops"': "a star has",
    '[teams.ops]\ncoordinator = "support"\nworkers = ["support"]': "in the file twice",
    pipeline(
        'profile = "ops", writes = "d"', 'profile = "support", writes = "d"'
    ): "block `d` has two writers: `ops` and `support`",
    pipeline(
        'profile = "ops", reads = ["e"], writes = "d"', 'profile = "support", writes = "e"'
    ): "cycle: `ops` reads `e`",
    pipeline('profile = "ops", reads = ["x"]'): "`x`, which no stage writes",
}


@pytest.mark.parametrize("sections", FAULTS, ids=FAULTS.values())
def test_a_fault_is_named(shell, sections):
    assert FAULTS[sections] in shell.apply(TWO + sections, status=1)
