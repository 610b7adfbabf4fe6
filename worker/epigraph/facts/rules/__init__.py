"""The timeline, as pure functions."""
