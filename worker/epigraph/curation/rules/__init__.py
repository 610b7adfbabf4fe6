"""The pure part of curation."""
