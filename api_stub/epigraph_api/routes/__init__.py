"""The routes, one module a topic. Each calls an operation, and adds nothing of its own."""
