import pytest

from tests.io.samples import COLUMNS
from woodcast.validation.tables import read_table


@pytest.fixture
def read_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read_file(content, requested_columns=COLUMNS, name="t.csv", others="drop", **settings):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table({"path": name, **settings}, requested_columns, label="trees", others=others)

    return read_file
