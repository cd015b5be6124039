bootstrap: {options: {draws: 19, cluster: firm}}
wild_bootstrap: {options: {cluster: firm, draws: 99}}
placebo: {options: {term: x, draws: 19}}
placebo_plot: {case: {formula: y ~ x, keys: "tests: [{placebo: {term: x, draws: 19}}]", dataset: ""}}
quantile_plot: {options: {models: [m]}, case: {formula: y ~ x, keys: "estimator: {quantile: [0.25, 0.75]}"}}
