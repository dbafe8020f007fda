"""`forwardprop explain`: one example's sums, with the numbers put in."""

from .command import main

__all__ = ["main"]
