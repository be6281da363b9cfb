"""A model behind an OpenAI-compatible server: one that already runs, or a vLLM of our own."""
