"""Rewrites ceilings that are too low."""
