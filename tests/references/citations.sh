#!/usr/bin/env bash
# Writes citations.txt: three works of the example bibliography, as pandoc sets them.
cd "$(dirname "$0")"
printf -- '---\nnocite: "@keynes1936, @card1994, @bertrand2004"\n---\n' |
  pandoc --citeproc --bibliography ../../specs/data/examples.bib --to plain --wrap none \
    --csl ../../report/render/citation_styles/chicago-author-date-16th-edition.csl >citations.txt
