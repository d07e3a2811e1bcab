"""Follows a test on the timeline, finds its waits and returns plain results."""
