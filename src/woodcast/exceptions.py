"""The package's exceptions."""


class InputError(ValueError):
    """Invalid input or config. Each line of the message names one error's location and remedy."""
