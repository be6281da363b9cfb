"""The courses that a server offers: reading, changing and summing them up."""
