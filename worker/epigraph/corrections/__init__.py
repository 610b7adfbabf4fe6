"""Corrections of single facts and entities. Each is evidence, and can be undone."""
