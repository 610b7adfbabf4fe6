"""The ingestion engine for agent memory."""
