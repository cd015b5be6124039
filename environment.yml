# Everything that report needs, with Pango for the PDF and a font for Chinese:
#   conda env create -f environment.yml
name: report
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pango
  - font-ttf-noto
  - font-ttf-noto-cjk
  - pip
  - pip:
      - --editable .
