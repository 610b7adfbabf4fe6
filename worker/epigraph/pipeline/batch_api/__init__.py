"""Extraction through the provider's Batch API, for the episodes that `ingest --batch` parks."""
