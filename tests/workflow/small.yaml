# The demo's data with the least work that still uses every kind of job. For tests of the workflow itself.
studies:
  - name: heath
    analysis: curves
    heights: {path: resources/demo/curves/heights.csv}
    traits: {path: resources/demo/curves/traits.csv}
    height_unit: cm
    forms: [MONOD2, PWR2]
    trait_sets: [none, all]
    validation: {method: kfold, folds: 3}

  - name: plot
    analysis: neighborhood
    trees: {path: resources/demo/neighborhood/trees.csv}
    dbh_unit: cm
    alive: [alive]
    radius: 10
    splits: {count: 2}
    folds: 3
    lasso: {repeats: 3}
    uncertainty: {resamples: 20, permutations: 19}
    compare_radii: []

  - name: state
    analysis: invasion
    species: {path: resources/demo/invasion/species.csv}
    candidates: {path: resources/demo/invasion/candidates.csv}
    forest: {trees: 50}
    folds: {count: 3}
