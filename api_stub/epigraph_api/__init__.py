"""The HTTP front: real routes, no logic of its own."""
