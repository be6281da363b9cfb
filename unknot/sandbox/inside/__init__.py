"""The harness. It is sent into the jail as text and runs there on the standard library alone.

Every import here is paid for at each jail's start, and every object at each fork.
"""
