"""Mail: mbox, Maildir and .eml files."""
