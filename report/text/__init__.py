"""Generated words in each language, and the one reading of Markdown."""
