"""The front ends: each reads source text into the model."""
