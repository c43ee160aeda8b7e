"""An independent Gibbs sampler of the published PWR2 model, with exact conditional draws."""

import numpy as np
import pandas as pd

BETA_GRID = (np.arange(400) + 0.5) * 0.002


def sample_published_pwr2(heights, traits, specific, iteration_count):
    """Draw each beta on a grid with alpha integrated out, which requires every alpha to be far above 0."""
    rng = np.random.default_rng(0)
    log_traits = np.log(traits.set_index("species"))
    z_scores = ((log_traits - log_traits.mean()) / log_traits.std()).assign(intercept=1.0)
    terms = {name: ["intercept", *specific[name]] for name in ("alpha", "beta")}
    design = {name: z_scores[columns].to_numpy() for name, columns in terms.items()}
    log_height, membership = (
        np.log(heights["height"].to_numpy()),
        pd.get_dummies(heights["species"], dtype=float),
    )
    membership, shape = (
        membership[z_scores.index].to_numpy().T,
        heights["age"].to_numpy()[:, None] ** BETA_GRID,
    )
    squares, products = membership @ shape**2, membership @ (shape * log_height[:, None])

    def draw_sd(sum_of_squares, count):
        while True:  # rejection sampling converts a flat prior to HalfNormal(2)
            value = np.sqrt(sum_of_squares / rng.chisquare(count - 1))
            if rng.random() < np.exp(-(value**2) / 8):
                return value

    species, draws = np.arange(len(z_scores)), []
    expected, sd, sigma = {name: np.ones((1, 1)) for name in terms}, dict.fromkeys(terms, 1.0), 1.0
    for _ in range(iteration_count):
        precision = squares / sigma**2 + sd["alpha"] ** -2
        mean = (products / sigma**2 + expected["alpha"] / sd["alpha"] ** 2) / precision
        logp = (
            mean**2 * precision - np.log(precision) - ((BETA_GRID - expected["beta"]) / sd["beta"]) ** 2
        ) / 2
        cdf = np.exp(logp - logp.max(axis=1, keepdims=True)).cumsum(axis=1)
        grid_indices = species, (cdf < rng.random((len(species), 1)) * cdf[:, -1:]).sum(axis=1)
        alpha = rng.normal(mean[grid_indices], precision[grid_indices] ** -0.5)
        residual_squares = log_height @ log_height + alpha @ (
            alpha * squares[grid_indices] - 2 * products[grid_indices]
        )
        sigma = draw_sd(residual_squares, len(heights))
        draws.append({"sigma": sigma})
        for name, values in (("alpha", alpha), ("beta", BETA_GRID[grid_indices[1]])):
            matrix = design[name]
            covariance = np.linalg.inv(matrix.T @ matrix / sd[name] ** 2 + np.eye(matrix.shape[1]) / 100)
            noise = np.linalg.cholesky(covariance) @ rng.standard_normal(matrix.shape[1])
            effects = covariance @ matrix.T @ values / sd[name] ** 2 + noise
            expected[name] = (matrix @ effects)[:, None]
            sd[name] = draw_sd(np.sum((values - matrix @ effects) ** 2), len(species))
            labels = [f"{name}:{term}" for term in [*terms[name], "sd"]]
            draws[-1] |= dict(zip(labels, [*effects, sd[name]], strict=True))
    return pd.DataFrame(draws[200:])
