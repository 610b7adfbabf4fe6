"""What users can do. Each operation is written once, and every front calls it."""
