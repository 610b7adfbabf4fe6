"""Updating, linking and forgetting episodes; retention and the audit log."""
