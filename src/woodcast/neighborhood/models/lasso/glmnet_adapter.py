"""The only module that uses a private interface of glmstar: the compiled solver behind `GaussNet`.

`GaussNet.fit` adds about 2 ms of argument handling to each path, which more than doubles the time of the
100,000 paths of a large study, and `import glmnet` takes 2 s in each job. A test compares this call with
`GaussNet.fit`.
"""

import importlib.machinery
import importlib.util
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

LAMBDA_COUNT = 100
# The defaults of R's glmnet.control and of glmstar's FastNetControl.
_CONTROL = {
    "fdev": 1e-5, "eps": 1e-6, "big": 9.9e35, "mnlam": 5, "devmax": 0.999, "pmin": 1e-9, "exmx": 250.0,
    "itrace": 0, "prec": 1e-10, "mxit": 100, "epsnr": 1e-6, "mxitnr": 25, "thr": 1e-7, "maxit": 100_000,
}  # fmt: skip


@cache
def _load_solver() -> Callable[..., dict[str, Any]]:
    """Load the extension module `glmnet._gaussnet` without executing `glmnet/__init__.py`."""
    package = importlib.util.find_spec("glmnet")
    directories = package.submodule_search_locations if package else None
    spec = importlib.machinery.PathFinder.find_spec("_gaussnet", directories) if directories else None
    if spec is None or spec.loader is None:
        raise ImportError("The LASSO requires glmstar: pip uninstall python-glmnet; pip install glmstar")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.gaussnet


def solve_gaussian_path(
    predictors: NDArray[np.float64], response: NDArray[np.float64], lambda_min_ratio: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the lambdas and the slopes (predictors by lambdas) of glmnet's default LASSO path.

    If the solver reaches its iteration limit, the path ends at the last lambda that converged, as in R.
    """
    row_count, term_count = predictors.shape
    packed_slopes = np.zeros((term_count, LAMBDA_COUNT), order="F")
    # The solver standardizes x, y and w in place, so it receives copies.
    result = _load_solver()(
        ka=1 if term_count < 500 else 2, parm=1.0, ni=term_count, no=row_count,
        x=np.array(predictors, order="F"), y=response.copy(), w=np.ones(row_count),
        jd=np.zeros(1, np.int32), vp=np.ones(term_count),
        cl=np.full((2, term_count), [[-_CONTROL["big"]], [_CONTROL["big"]]], order="F"),
        ne=term_count + 1, nx=term_count, nlam=LAMBDA_COUNT, flmin=lambda_min_ratio, ulam=np.zeros(1),
        isd=1, intr=1, pb=None, lmu=0, a0=np.zeros(LAMBDA_COUNT), ca=packed_slopes,
        ia=np.zeros(term_count, np.int32), nin=np.zeros(LAMBDA_COUNT, np.int32),
        rsq=np.zeros(LAMBDA_COUNT), alm=np.zeros(LAMBDA_COUNT), nlp=0, jerr=0, **_CONTROL,
    )  # fmt: skip
    if result["jerr"] > 0:
        raise RuntimeError(f"glmnet failed with error code {result['jerr']}")
    path_length = result["lmu"]
    lambdas = result["alm"][:path_length].copy()
    if path_length > 2 and lambdas[2] > 0:
        lambdas[0] = lambdas[1] ** 2 / lambdas[2]  # the solver reports the first lambda as infinite
    active_terms = result["ia"][: result["nin"][:path_length].max(initial=0)] - 1
    slopes = np.zeros((term_count, path_length))
    slopes[active_terms] = packed_slopes[: len(active_terms), :path_length]
    return lambdas, slopes
