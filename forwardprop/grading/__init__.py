"""The exercises, the cases that they are tried on, and the mark."""
