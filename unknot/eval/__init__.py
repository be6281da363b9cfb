"""Batch runs, statistics and reports."""
