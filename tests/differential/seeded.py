from hypothesis import HealthCheck, settings


def seeded(examples):
    """Draw the same examples in every run, and let no clock decide the outcome."""
    return settings(
        max_examples=examples, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
