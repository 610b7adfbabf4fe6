"""Reading a domain: search, context, facts, summaries and browsing."""
