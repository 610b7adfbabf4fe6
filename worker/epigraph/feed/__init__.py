"""The change feed: what began, changed, ended or went, in order. Triggers write it."""
