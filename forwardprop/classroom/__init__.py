"""Mark a whole class: download, then students, then marks, then exports."""
