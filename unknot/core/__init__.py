"""Settings, errors, source text and the cache."""
