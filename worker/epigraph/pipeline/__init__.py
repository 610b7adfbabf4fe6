"""The stages, the Celery workers that run them, and their status."""
