"""The prompt, and the checks of a reply against its text, as pure functions."""
