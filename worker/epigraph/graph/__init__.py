"""Keeps the projection equal to what the rules compute from the evidence."""
