"""Finds the table on a page of cells: its header, its rows of data and the remarks around them."""
