"""Runs two programs on many generated inputs and compares what they do."""
