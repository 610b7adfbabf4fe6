"""Who is who: references, their resolution into entities, and candidates for review."""
