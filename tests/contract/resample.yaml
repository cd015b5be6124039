bootstrap: {options: {draws: 19, cluster: firm}}
