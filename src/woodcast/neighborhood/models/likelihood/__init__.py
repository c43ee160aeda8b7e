"""The paper's nonlinear growth model, fitted by maximum likelihood."""
