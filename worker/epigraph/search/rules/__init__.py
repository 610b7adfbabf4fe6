"""How queries are read and hits are ranked and quoted, as pure functions."""
