# R and the packages that the scripts of the format `r` use. Debian lacks several of them.
channels: [conda-forge]
dependencies:
  - r-base=4.5
  - r-aer
  - r-did>=2.5
  - r-didimputation
  - r-fgarch
  - r-fixest>=0.13
  - r-mass
  - r-nnet
  - r-numderiv
  - r-plm
  - r-pscl
  - r-quantreg
  - r-sandwich
  - r-survival
  - r-systemfit
  - r-urca
  - r-vars
