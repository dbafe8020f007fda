"""What a learner runs: start, check, hint and pytest."""
