"""Checks that every name and call still reaches what it reached before.

A rename, a move or another signature is a refactoring only if all of its uses follow it. Those that
do not are word for word what they were, so comparing statements does not show them.
"""
