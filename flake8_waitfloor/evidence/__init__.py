"""Measured waits: traces, the recorder and the probe."""
