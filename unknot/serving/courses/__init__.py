"""The courses that a server offers, as their folders are now."""
