"""Refactoring: its prompts, rules and ranking."""
