"""Managing domains, their settings and models, and API keys."""
