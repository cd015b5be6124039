"""One build: what is asked, whether the output folder is current, and whole-or-nothing writes to it."""
