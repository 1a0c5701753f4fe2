"""The file: connections, migrations, tables and the vector index."""
