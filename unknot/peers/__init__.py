"""The nearest classmates' programs, renamed to the student's names. See docs/peers.md."""

from unknot.peers.classmates import Classmates, Peer
from unknot.peers.consent import opt_in, opt_out, opted_out
from unknot.peers.framing import in_frame_of
from unknot.peers.loading import classmates_for, load_classmates
from unknot.peers.renaming import in_names_of

__all__ = [
    "Classmates",
    "Peer",
    "classmates_for",
    "in_frame_of",
    "in_names_of",
    "load_classmates",
    "opt_in",
    "opt_out",
    "opted_out",
]
