# The demo: one simulated study for each analysis. To use your own data, change a study's name and paths,
# remove `simulated: true` and the optional settings that you do not need, and delete the other studies.
# Paths are relative to the working directory. woodcast's docs/config.md lists every setting.
seed: 100

studies:
  # Height-growth curves of 14 simulated shrubs, and predictions for 4 more from their traits.
  - name: simulated-curves
    analysis: curves
    simulated: true
    heights: {path: resources/demo/curves/heights.csv} # species, age (years), height
    traits: {path: resources/demo/curves/traits.csv} # species, then one column for each trait
    height_unit: cm # mm, cm, m, in or ft
    forms: [MONOD2, PWR2, HS3] # leave out for the paper's 11
    specific: # which traits should predict which parameter
      alpha: [stem_density] # the asymptote
      beta: [sla, leaf_n] # the pace of growth
      omega: [seed_mass] # the timing
    new_species: {path: resources/demo/curves/new_species.csv} # traits of species without heights
    prediction: {target_heights_cm: [100]} # report the age at which each species reaches 1 m

  # How do neighbors affect a tree's growth? A nonlinear likelihood model beside the LASSO.
  - name: simulated-neighborhood
    analysis: neighborhood
    simulated: true
    # A row per tree and census: tree, species, x, y, dbh, date or year; plot and status are optional.
    trees: {path: resources/demo/neighborhood/trees.csv}
    dbh_unit: cm # mm, cm, m or in
    alive: [alive] # the status codes of living trees
    # The rest is optional.
    radius: 15 # metres
    plots: {path: resources/demo/neighborhood/plots.csv} # plot, climate, and the plot's extent
    covariates: [temperature_c] # the plots' other columns remain candidates for the LASSO to choose from
    new_stems: {path: resources/demo/neighborhood/new_stems.csv} # a stem map to predict growth for
    new_plots: {path: resources/demo/neighborhood/new_plots.csv}
    dead: [dead] # the status codes of dead trees; with them, survival is modelled
    traits: {path: resources/demo/neighborhood/traits.csv} # species, then one column for each trait
    phylogeny: {path: resources/demo/neighborhood/phylogeny.nwk} # a Newick tree
    thinning: {rule: below, basal_area_m2_ha: 35} # remove the smallest trees, down to this basal area

  # Which non-native plants will naturalize? A random forest beside four simpler models.
  - name: simulated-invasion
    analysis: invasion
    simulated: true
    # species, naturalized (yes, no, or blank if uncertain), and any predictors
    species: {path: resources/demo/invasion/species.csv}
    # The rest is optional.
    native_ranges: {path: resources/demo/invasion/native_ranges.csv} # species, region
    external: {path: resources/demo/invasion/external.csv} # only tests the models
    candidates: {path: resources/demo/invasion/candidates.csv} # plants to screen; editing them refits nothing
    history: [invades_elsewhere] # also judge the forest without these
    key_files: # examples, not published keys; give paths to use your own
      key: example:simulated
      modified_key: example:simulated-modified # fitted if left out
      matrix: example:simulated-matrix # fitted if left out
