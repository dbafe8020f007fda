"""The only place that runs users' code.

source.py, cells.py and statements.py read it. program.py loads it, under
limits.py, and runner.py calls its functions. parent.py moves that work into a
process of its own, where child.py and guard.py run.
"""
