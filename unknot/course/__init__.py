"""Assignments and submissions on disk."""
