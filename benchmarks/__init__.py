"""The scripts that measure Unknot. docs/results.md has their figures."""
