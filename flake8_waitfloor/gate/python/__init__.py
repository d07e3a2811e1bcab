"""LAG201 to LAG206 for Python: the time controls of two revisions, paired and compared."""
