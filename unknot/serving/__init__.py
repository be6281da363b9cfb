"""The service: HTTP API, accounts and durable jobs. `app.py` puts the parts together."""
