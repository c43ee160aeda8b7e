from tests.io.conftest import read_file

__all__ = ["read_file"]
