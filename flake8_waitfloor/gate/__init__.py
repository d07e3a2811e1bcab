"""Verdicts on a patch."""
