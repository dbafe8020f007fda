"""Say what is wrong with a learner's own code for the course, as it is.

project.py collects the files. The rest runs in the sandbox: diagnosis.py
loads each file, search.py finds how each function is called, and the grader's
own Faults explains what it returns.
"""
