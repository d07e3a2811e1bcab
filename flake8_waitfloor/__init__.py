"""How long must this test wait, and why?

The recorder is a pytest plugin, and this package has no assertions for pytest to rewrite: PYTEST_DONT_REWRITE
"""

__version__ = "0.1.0"
