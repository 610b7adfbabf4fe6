"""The SQL of search and browsing."""
