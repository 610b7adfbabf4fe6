"""The SQL that keeps the projection equal to the evidence."""
