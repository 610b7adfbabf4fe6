"""What an assistant should always know of its user, or of anyone."""
