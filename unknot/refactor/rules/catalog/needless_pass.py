"""`pass` is only needed where a block would otherwise be empty. This block has other lines."""

RUFF = ("PIE790",)
