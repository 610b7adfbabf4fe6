"""Extractors and embedders."""
