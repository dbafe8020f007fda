"""Mark a whole class: find the submissions, grade them, write the marks."""
