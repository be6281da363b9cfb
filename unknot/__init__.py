"""Unknot shows students a simpler version of their own Python program.

The public Python interface is `unknot.api`. Every other module is internal.
"""

__version__ = "0.1.0"
