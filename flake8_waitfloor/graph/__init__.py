"""The call graph and its time controls."""
