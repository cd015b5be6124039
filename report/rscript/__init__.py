"""The parts of the R script that checks a report: its text, its data, and what steps write in it."""
