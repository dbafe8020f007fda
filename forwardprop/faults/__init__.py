"""From the trace of a wrong answer to its step, lines and mistake."""
