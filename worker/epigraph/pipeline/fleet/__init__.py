"""Runs the stages in Celery workers."""
