"""Work that a process does once, and that every test would otherwise do again."""

from functools import cache, wraps

import jinja2
import typer.testing

from bulkhead.gateway.db.unscoped import sqlite
from bulkhead.gateway.db.unscoped.database import Database


def compile_statements_once(patch):
    """SQLAlchemy keeps compiled statements by engine and dialect, and each test has new ones."""
    start, shared = Database.__init__, {}

    def sharing(database, backend):
        engine = backend.engine
        if engine.name not in shared:
            engine.connect().close()  # A dialect learns about its server at the first connection.
            shared[engine.name] = engine.dialect, {}
        engine.dialect, compiled = shared[engine.name]
        engine.update_execution_options(compiled_cache=compiled)
        start(database, backend)

    patch.setattr(Database, "__init__", sharing)


def commit_without_the_disk(patch):
    """No test cuts the power, and a process that is killed loses nothing this way."""
    configure = sqlite._configure

    @wraps(configure)
    def unsynced(connection, record):
        configure(connection, record)
        connection.execute("PRAGMA synchronous=OFF")

    patch.setattr(sqlite, "_configure", unsynced)


def build_commands_once(patch):
    """Typer's runner reads the signature of every command at each call."""
    patch.setattr(typer.testing, "_get_command", cache(typer.testing._get_command))


def compile_templates_once(patch):
    """Each gateway has a Jinja environment of its own, and all have the same options."""
    compile_anew, compiled = jinja2.Environment.compile, {}

    def sharing(environment, *template):
        if template not in compiled:
            compiled[template] = compile_anew(environment, *template)
        return compiled[template]

    patch.setattr(jinja2.Environment, "compile", sharing)


SHORTCUTS = (
    compile_statements_once,
    commit_without_the_disk,
    build_commands_once,
    compile_templates_once,
)
