"""LTI 1.3: people come in by a link in their course system, which the standard calls a platform."""
