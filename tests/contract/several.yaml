across_models: {case: {formula: y ~ x + z, top: "estimates: {gap: m.coef.x - other.coef.x}"}}
mediation:
  options: {treatment: x, mediators: other, outcome: m, draws: 19}
  case: {formula: y ~ x + z, other: "formula: z ~ x", dataset: ""}
spec_curve: {options: [m, other]}
