did: {case: {formula: y ~ treated, dataset: "time: year, unit: firm"}}
pretrend: {case: {formula: "y ~ i(year, x, ref = 2015) | firm + year", dataset: "time: year, unit: firm"}}
event_plot: {case: {formula: y ~ treated, keys: "estimator: did", dataset: "time: year, unit: firm"}}
