"""Judge a learner's own network, by watching its first training steps.

project.py collects the files, and report.py gives the verdict. Between them,
in the sandbox, watcher.py leads the work through these steps:

    run it     rewriting.py, tape.py with routine.py and shuffles.py, and
               surroundings.py with optimisers.py and older.py; stops.py,
               crashes.py, clues.py and names.py for a crash
    read it    sums.py, network.py and steps.py find layers, passes and steps
    check it   judge.py calls forward.py, descent.py, results.py, pairs.py
               and untrained.py
    compare    training.py and gradients.py match their steps with ours, and
               squares.py checks Adam
    blame it   blame.py follows a wrong value back to its lines, and
               unchanged.py looks at weights that get no update

For the 2011 course, calling.py calls functions with course.py's arguments, and
returned.py checks their results.
"""
