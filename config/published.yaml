# The three papers' analyses on public data. The files are downloaded, or taken from WOODCAST_MIRROR.
seed: 100

studies:
  # Thomas, Yen & Vesk (2019). Its table of specific traits is not available, so these follow its hypotheses.
  - name: myall
    analysis: curves
    source: myall
    height_unit: cm
    specific: &shrub_traits {alpha: [stem_density], beta: [sla, leaf_n], omega: [seed_mass]}
    validate_on: [kuringgai]

  # These two stand in for the paper's mallee and Foothills data, which are not openly licensed.
  - name: kuringgai
    analysis: curves
    source: kuringgai
    height_unit: cm
    specific: *shrub_traits

  - name: riberalta
    analysis: curves
    source: riberalta
    height_unit: cm
    specific: {alpha: [stem_density], beta: [sla, leaf_n], omega: [leaf_area]} # it has no seed mass

  # The paper's priors and trait sets. Many of these fits do not converge, and are reported as failed.
  - name: myall-as-published
    analysis: curves
    source: myall
    height_unit: cm
    hierarchy: published
    specific: *shrub_traits
    sampler: {retries: 0}

  # The Mount Rainier plots of Graham et al. (2021), with woodcast's defaults.
  - name: rainier
    analysis: neighborhood
    source: rainier
    dbh_unit: cm
    covariates: [pet_mm] # the other four climate variables remain candidates for the LASSO
    census: {min_neighbor_dbh_cm: 15} # smaller trees were mapped in parts of each plot only
    compare_radii: [5, 10, 15, 20]
    survival: {absent: dead} # the censuses list living trees only

  # The same plots with the authors' choices, to set our results beside theirs.
  - name: rainier-as-published
    analysis: neighborhood
    source: rainier
    dbh_unit: cm
    covariates: [pet_mm]
    census: {sizes: stem_map, shrinking: drop, min_distance_m: 0, max_loss: 1}
    splits: {seed: 100} # the authors' set.seed(100)
    likelihood:
      bounds: {X0: [0, 300], Xb: [0, 3], C: [0, 10], "pet_mm:optimum": [200, 600], "pet_mm:width": [0, 300]}
    lasso: {fold_by: rows, predict_at: 1se}
    lead_with_paper: true
    # Not in the paper:
    compare_radii: []
    climate_candidates: []
    leave_plots_out: false

  # Kapler et al. (2012). The paper's species and keys are unavailable, so both studies use stand-in data.
  - name: iowa
    analysis: invasion
    source: iowa # with records from the other states. For any US state: {dataset: iowa, state: Ohio}
    history: [seed_spread_rate] # may reflect observed escape
    key_files: {key: "example:usda-traits"} # an example, not a published key; its two refinements are fitted

  - name: britain
    analysis: invasion
    source: britain
