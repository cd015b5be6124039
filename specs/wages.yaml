title: Schooling, experience and pay
subtitle: A wage equation for the United States, May 1985

dataset:
  path: data/wages.csv
  source: Current Population Survey, by way of Berndt (1991)
  labels:
    wage: Hourly wage
    education: Schooling
    experience: Experience
    gender: Gender
    union: Union member
    region: Region
    occupation: Occupation
  units: {wage: dollars, education: years, experience: years}

transforms:
  - factor: {column: gender, reference: male}
  - factor: {column: occupation, reference: worker}

models:
  schooling:
    label: Schooling
    formula: log(wage) ~ education
    se: robust
  mincer:
    label: Mincer
    formula: log(wage) ~ education + experience + I(experience^2) + gender
    se: robust
    estimates:
      Peak experience: -experience / (2 * I(experience^2))
    predict:
      - {education: 12, experience: 10, gender: female}
      - {education: 16, experience: 10, gender: female}
  jobs:
    label: With job
    formula: log(wage) ~ education + experience + I(experience^2) + gender + union + occupation
    se: robust
  returns:
    label: By gender
    formula: log(wage) ~ education * gender + experience + I(experience^2)
    se: robust

outputs:
  - text: |
      How much more do people earn for each year of schooling? Among {{ mincer.stats.n }} workers, comparing those
      of the same experience and gender, the answer is {{ round(100 * (exp(mincer.coef.education) - 1), 1) }}%.
      Ability is not observed, and the able may both study longer and earn more, so this need not be what another
      year would do for any one person.

      ## The workers

      Wages are skewed to the right, which is one reason to model their logarithm. Experience is potential
      experience: age, less years of schooling, less six.
  - describe: {columns: [wage, education, experience], by: [gender]}
  - histogram: [wage]

  - text: |
      ## The wage equation

      Mincer's equation makes the log wage linear in schooling $S$ and quadratic in experience $X$.
      We add a dummy $F$ for women.
  - equation: {model: mincer, symbols: {wage: w, education: S, experience: X, genderfemale: F}}
  - interpretation: mincer
  - fit_plot: {models: [mincer], x: experience}

  - text: |
      ## Other specifications

      Holding occupation and union membership fixed moves the coefficient on schooling from
      {{ round(mincer.coef.education, 3) }} to {{ round(jobs.coef.education, 3) }}. That is no correction: schooling
      pays partly by leading to other jobs, and the third column leaves that part out.
  - compare:
      models: [schooling, mincer, jobs, returns]
      drop: [occupation]
  - text: The last column lets the slope on schooling differ between men and women.
  - interpretation: {model: returns, terms: [education], caveat: false}

  - text: "## Checks"
  - assumptions: mincer
  - residual_plot: mincer

  - text: |
      ## Predicted wages

      The table compares two women with ten years of experience, one who finished high school and one who
      finished college.
  - predictions: mincer
