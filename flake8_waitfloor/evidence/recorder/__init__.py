"""The recorder: wraps the functions that wait, pause or call out, and writes a row for each use."""
