"""Decides what became of each container, function and statement."""
