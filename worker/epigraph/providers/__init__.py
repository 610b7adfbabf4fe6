"""Clients of models: chat and embeddings."""
