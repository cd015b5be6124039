# What a step cannot do without in test_contract.py: its `options`, and a `case` that suits it.
# A name that two kinds share follows its kind.
# An estimator's case gives the formula and the dataset on which every test and output is tried with it.
aggregate: {options: {by: group, values: {y: mean(y)}}}
demean: {options: {columns: x, by: firm}}
derive: {options: {square: x^2}}
factor: {options: year}
filter: {options: x > 9}
log: {options: y}
longer: {options: [period, firm, year, group, y, x]}
rename: {options: {x: income}}
logit: {case: {formula: binary ~ x + z}}
probit: {case: {formula: binary ~ x + z}}
poisson: {case: {formula: count ~ x + z}}
random_effects: {case: {formula: y ~ x + z, dataset: "time: year, unit: firm"}}
nls: {options: {start: {a: 1, b: 1}}, case: {formula: y ~ a + b * exp(z / 4)}}
cluster: {options: firm}
adf: {options: y}
chow: {options: iv1 > 0}
goldfeld_quandt: {options: {order_by: x}}
hausman: {options: other}
hypothesis: {options: x = 0}
nested: {options: other}
text: {options: "There are {{ m.stats.n }} rows."}
histogram: {options: y}
scatter_plot: {options: [x, y]}
series_plot: {options: y}
model_table: {case: {formula: y ~ x, keys: "estimator: with_table"}}
transform sample: {options: {share: 0.5}}
winsorize: {options: {columns: x}}
