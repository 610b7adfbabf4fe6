"""The pipeline: extract, resolve, promote, dedupe, contradict, embed, collide."""
