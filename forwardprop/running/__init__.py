"""Run learners' code in a guarded child process.

parent.py starts and watches a child. child.py and guard.py run inside it.
The two sides exchange lines of JSON, so nothing is ever unpickled.
"""
