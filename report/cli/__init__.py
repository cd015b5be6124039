"""The `report` command: arguments, terminal output and exit status."""

from report.cli.entry import main as main
