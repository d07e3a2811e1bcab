"""The probe: runs tests under a short and a long budget, to tell jitter from a hang."""
