"""Postgres, which holds evidence and the ledger, and Redis, which carries messages."""
