"""How names and identifiers are compared and joined, as pure functions."""
