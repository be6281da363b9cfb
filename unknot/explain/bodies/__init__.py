"""Finds the refactorings inside a function.

Each module undoes one kind of them on a copy of the two bodies. What still differs is behaviour.
"""
