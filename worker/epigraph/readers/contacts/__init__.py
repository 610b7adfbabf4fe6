"""Address books: a contact as entities and facts, and vCard files."""
