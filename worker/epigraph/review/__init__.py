"""The queue of merge candidates, and what a reviewer can do: merge, split, undo, explain."""
