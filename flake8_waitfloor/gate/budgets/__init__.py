"""Budgets, pauses, retries and skips in the files that configure or start tests."""
