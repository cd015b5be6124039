"""The running process: its settings, its children and its progress."""
