"""The model in this process. Only `engine` may be imported without importing torch."""
