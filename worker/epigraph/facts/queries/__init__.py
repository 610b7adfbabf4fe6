"""The SQL of facts and assertions."""
