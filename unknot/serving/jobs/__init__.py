"""Durable jobs: the queue, the workers, and the work of each kind."""
