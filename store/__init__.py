"""The append-only DuckDB log."""
