"""Accepting episodes, and following imports."""
