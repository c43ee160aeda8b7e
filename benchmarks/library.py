"""The working directory's one study through the notebook functions, on two threads where they take any."""

from pathlib import Path

import pandas as pd
import yaml

(study,) = yaml.safe_load(Path("config.yaml").read_text())["studies"]
del study["name"], study["simulated"]
analysis = study.pop("analysis")
study |= {name: pd.read_csv(path) for name, path in study.items() if str(path).endswith(".csv")}

if analysis == "curves":
    from woodcast.curves.api import fit_curves

    fit_curves(**study, threads=2)
elif analysis == "invasion":
    from woodcast.invasion.api import fit_screener

    fit_screener(**study, threads=2)
else:
    from woodcast.neighborhood import api

    forest = api.prepare(**study)
    api.fit(forest, threads=2)
    api.assess_uncertainty(forest, threads=2)
    api.compare_radii(forest, threads=2)
