"""The output folder: whole-or-nothing writes, and knowing when it is current."""
