"""An abstract interpreter on a virtual clock. It knows Python, and no library."""
