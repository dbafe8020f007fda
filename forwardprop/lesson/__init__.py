"""The lesson page: docs/lesson.md, the engines' source and live figures."""
