bootstrap: {options: {draws: 19}}
