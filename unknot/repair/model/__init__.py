"""The `model` proposer: the two phases of MMAPR (Zhang et al., arXiv 2209.14876)."""
