"""What source text alone tells."""
