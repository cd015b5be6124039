"""How much room text takes in a chart."""

import unicodedata


def text_width(text: str) -> int:
    """Roughly, in pixels, at the size of an axis's labels."""
    return sum(12 if unicodedata.east_asian_width(letter) in "WF" else 6 for letter in text)
