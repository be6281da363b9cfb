"""Runs programs in nsjail and judges what they do."""
