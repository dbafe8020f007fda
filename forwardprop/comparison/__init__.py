"""The parts of compare.py: running, checking, timing and reporting."""
