# One spec gives each of 40 students their own data, a question sheet and an answer key:
# out/homework/s01, questions/homework.pdf, and so on.
title: "Homework 1: the return to schooling"
subtitle: "{{ $student }}, {{ $sheet }}"
formats: [pdf]
contents: false
appendix: false

params:
  student: [s01, s02, s03, s04, s05, s06, s07, s08, s09, s10, s11, s12, s13, s14, s15, s16, s17, s18, s19, s20,
            s21, s22, s23, s24, s25, s26, s27, s28, s29, s30, s31, s32, s33, s34, s35, s36, s37, s38, s39, s40]
  sheet: [questions, answers]
for_each: [student, sheet]

dataset:
  path: data/wages.csv
  source: Current Population Survey, May 1985
  labels: {wage: Wage, education: Schooling}
  units: {wage: dollars an hour, education: years}

transforms:
  - sample: {rows: 12, seed: $student}

models:
  line:
    formula: wage ~ education
    predict: [{education: 14}]
    tests: []

outputs:
  - data: {columns: [education, wage], exact: true, title: Your sample of workers}
  - text: |
      1. Regress the wage on schooling by least squares. Give the slope and the intercept.
      2. Give the slope's standard error and its 95% confidence interval.
      3. Predict the mean wage of workers with 14 years of schooling.
  - text:
      markdown: "## Answers"
      when: $sheet == "answers"
  - derivation: {model: line, parts: [sums, estimates, precision], when: $sheet == "answers"}
  - predictions: {model: line, when: $sheet == "answers"}
