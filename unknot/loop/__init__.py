"""Propose, gate, select, present."""
