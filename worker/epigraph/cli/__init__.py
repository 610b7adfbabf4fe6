"""The `epigraph` command. Modules here import heavy code inside their commands."""
