"""The exercises as one page. inside.py runs in the page; the rest builds it."""
