"""Tables, migrations, the handles that hold the wall, and the queries that every layer needs."""
