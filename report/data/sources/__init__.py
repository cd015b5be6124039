"""Reads a file, an address or a query into typed columns."""

from report.data.sources.reading import read_source as read_source
