"""The parts of compare.py: its checks, its timings and its report."""
