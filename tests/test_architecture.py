"""What import-linter cannot hold, since it is about calls and not about imports."""

import ast
from pathlib import Path

import pytest

import bulkhead

SOURCE = Path(bulkhead.__file__).parent


def last_name(node):
    return getattr(node, "id", None) or getattr(node, "attr", "")


def makes_a_scope(code):
    """By calling the class under any name, by subclassing it, or by copying one with changes."""
    if "scope" not in code.lower():
        return False
    nodes = list(ast.walk(ast.parse(code)))
    imported = [node for node in nodes if isinstance(node, ast.alias) and node.name == "Scope"]
    names = {"Scope", *(alias.asname for alias in imported)}
    for node in nodes:
        if isinstance(node, ast.ClassDef) and names & set(map(last_name, node.bases)):
            return True
        if isinstance(node, ast.Call):
            changes = last_name(node.func) in ("replace", "__setattr__") and node.args
            if last_name(node.func) in names or (changes and last_name(node.args[0]) == "scope"):
                return True
    return False


def test_only_the_resolver_makes_a_scope():
    makers = [path for path in SOURCE.rglob("*.py") if makes_a_scope(path.read_text("utf-8"))]

    assert makers == [SOURCE / "routing" / "resolve.py"]


@pytest.mark.parametrize(
    "code",
    [
        "routing.Scope(tenant=other)",
        "from bulkhead.routing.scope import Scope as Ticket\nTicket()",
        "class Wider(Scope): ...",
        "replace(decision.scope, compartment=other)",
        "object.__setattr__(scope, 'epoch', 0)",
    ],
)
def test_the_check_sees_the_other_ways_to_make_one(code):
    assert makes_a_scope(code)
