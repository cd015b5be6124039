rd: {options: {cutoff: 10, bandwidth: 4}, case: {formula: y ~ x + z}}
aipw: {case: {formula: y ~ binary + x + z}}
match: {options: {formula: binary ~ x + z}}
manipulation: &rd {case: {formula: y ~ x, keys: "estimator: {rd: 10}"}}
rd_plot: *rd
bandwidth_plot: *rd
density_plot: *rd
balance: &aipw {case: {formula: y ~ binary + x + z, keys: "estimator: aipw"}}
overlap_plot: *aipw
