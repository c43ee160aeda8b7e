"""The terms and coded values in the curves' figures and tables."""

TERMS = {
    "Form": "The equation of the growth curve, such as HS3 or MONOD2. The last digit is its number of "
    "parameters, and the methods give each equation.",
    "Trait set": "The traits from which a model predicts a species' curve: none, all, or the specific traits "
    "that the study names for each parameter.",
    "Typical plant": "The plant of median height at an average site. Single plants vary around it.",
    "Naive": "A prediction for a species whose heights the fit has seen.",
    "Held out": "A prediction for a species whose heights were left out of the fit.",
    "loso, kfold": "How species were held out: one at a time (leave one species out), or in groups.",
    "Fold": "One refit with some species held out. The fold 'full' holds out none.",
    "Stack": "The average of the models that are not clearly worse than the best. It predicts unmeasured "
    "species.",
    "Weighted fit": "The mixture of the models, by how well they fit, which describes the measured species.",
    "CRPS": "The continuous ranked probability score: the error of a prediction together with its "
    "uncertainty, in log height. Lower is better.",
    "Error factor": "Half of the predictions are within this factor of the measured height.",
    "r², RMSD, MD": "The squared correlation, root mean squared deviation and mean deviation (predicted "
    "minus measured) of the heights.",
    "Grade": "The scheme of Thomas et al. (2019): good, adequate, poor or bad, by fixed limits on r², RMSD "
    "and MD. 'failed' marks a fit that did not converge.",
    "PSIS-LOO, WAIC, elpd": "Estimates of how well a model predicts one more plant of a measured species, as "
    "the expected log predictive density (elpd). Higher is better.",
    "R-hat, ESS, divergences": "Checks of the sampler: the agreement of its chains, the effective number of "
    "draws, and its failed steps.",
}
