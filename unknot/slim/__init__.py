"""SlimCode (Wang et al., 2024): shorter code for a model to read. The result does not run."""

from unknot.program.languages import Language
from unknot.slim.categories import Category
from unknot.slim.removal import Slimmed, slim

__all__ = ["Category", "Language", "Slimmed", "slim"]
