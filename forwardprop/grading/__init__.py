"""Grade a learner's two files, and name the mistake in each wrong answer."""
