"""Judge a learner's own network, by watching its first training steps.

project.py collects the files, and command.py reports. The rest runs in the
sandbox. watcher.py runs the program, which rewriting.py makes write every
calculation on a tape. forward.py finds the network on that tape, and judge.py
compares its values with those that we work out. No name or layout matters,
because a value is known by its numbers.
"""
