"""Turns text into mentions and assertions, with a chat model or a local parser."""
