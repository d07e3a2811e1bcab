"""How long must this test wait, and why?"""

__version__ = "0.1.0"
