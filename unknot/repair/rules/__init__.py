"""The `rules` proposer: small changes at the lines that failing tests point to."""
