# A matrix for the species that a key leaves undecided. Each row gives the answers to `traits`, and a
# decision for each band: here a G-value below 0.2, from 0.2, and from 0.35.
title: Example matrix for the simulated species
note: A model-written example of the format. It is not a published matrix and has no standing for real plants.
bands: {column: g_value, breaks: [0.2, 0.35]}
traits:
  - {question: "Is its fruit fleshy?", column: fleshy_fruit, is: yes}
rows:
  - {answers: [yes], decisions: [further analysis, further analysis, reject]}
  - {answers: [no], decisions: [accept, further analysis, further analysis]}
