"""What the graph means, as pure functions: no database, broker or model."""
