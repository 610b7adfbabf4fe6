"""The parts of a search. `operations.search` puts them together."""
