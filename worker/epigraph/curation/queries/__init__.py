"""The SQL of curation, a module for each of its parts."""
