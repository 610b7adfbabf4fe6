"""The SQL of intake, a module for each of its parts."""
