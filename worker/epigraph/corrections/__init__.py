"""Corrections of single facts. Each is evidence, and can be undone."""
