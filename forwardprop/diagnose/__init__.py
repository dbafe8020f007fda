"""Judge a learner's own network, by watching its first training steps.

project.py collects the files, and report.py gives the verdict. Between them,
in the sandbox, watcher.py leads the work through these steps:

    run it     rewriting.py, tape.py, surroundings.py; stops.py if it crashes
    read it    sums.py finds weighted sums, and network.py chains them
    check it   judge.py calls forward.py, training.py and results.py
    blame it   blame.py follows a wrong value back to its lines

course.py and returned.py are for the 2011 course, whose functions we call.
"""
