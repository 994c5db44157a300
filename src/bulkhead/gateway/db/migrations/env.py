"""Alembic's entry point. `store.migrate` supplies the connection."""

from alembic import context

from bulkhead.gateway.db.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
    transactional_ddl=True,
)
context.run_migrations()
