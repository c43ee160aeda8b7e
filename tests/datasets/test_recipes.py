import hashlib
import importlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

from tests.conftest import run_workflow
from woodcast.config.datasets import load_manifest
from woodcast.datasets.download import download_file
from woodcast.exceptions import InputError
from woodcast.io.writers import write_table

CONTENT = b"species,height\nAcer rubrum,12\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.delenv("WOODCAST_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    served = tmp_path / "served"
    served.mkdir()
    (served / "good.csv").write_bytes(CONTENT)
    (served / "cut.csv").write_bytes(CONTENT[:-4])
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)
    ) as http_server:
        threading.Thread(target=http_server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{http_server.server_port}"
        http_server.shutdown()


def test_download_keeps_a_file_with_the_right_checksum(server, tmp_path):
    download_file("heath", f"{server}/good.csv", SHA256, tmp_path / "out" / "data.csv")
    assert (tmp_path / "out" / "data.csv").read_bytes() == CONTENT


@pytest.mark.parametrize(("file", "cause"), [("cut.csv", "is corrupt"), ("absent.csv", "404")])
def test_failed_download_names_file_and_remedy_and_leaves_nothing(server, tmp_path, file, cause):
    with pytest.raises(InputError, match=rf"heath/data\.csv.*{cause}.*WOODCAST_MIRROR"):
        download_file("heath", f"{server}/{file}", SHA256, tmp_path / "out" / "data.csv")
    assert not list((tmp_path / "out").iterdir())


def test_corrupt_mirror_stops_the_rule(tmp_path):
    (tmp_path / "mirror" / "riberalta").mkdir(parents=True)
    (tmp_path / "mirror" / "riberalta" / "data.csv").write_bytes(CONTENT)
    config = {"studies": [{"name": "r", "analysis": "curves", "source": "riberalta", "height_unit": "cm"}]}
    output = run_workflow(
        tmp_path, config, "check", expect_success=False, env={"WOODCAST_MIRROR": "mirror"}
    ).stdout
    assert "riberalta/data.csv from mirror/riberalta/data.csv is corrupt" in output
    assert "Traceback" not in output
    assert not [path for path in (tmp_path / "resources").rglob("*") if path.is_file()]


def test_manifest_agrees_with_the_reference_list(shared):
    reference = pd.read_csv(shared / "sources.csv")
    actual = {
        (name, file, entry["url"], entry["sha256"], dataset.licence)
        for name, dataset in load_manifest().items()
        for file, entry in dataset.files.items()
    }
    assert actual == set(reference.itertuples(index=False, name=None))


def prepare_dataset(shared, dataset, **options):
    return importlib.import_module(f"woodcast.datasets.{dataset}").prepare_tables(
        shared / "sources" / dataset, **options
    )


@pytest.mark.parametrize("dataset", ["myall", "kuringgai", "riberalta", "iowa", "britain"])
def test_tidy_tables_equal_the_reference(shared, tmp_path, dataset):
    tables = prepare_dataset(
        shared, dataset, **({"state": "Iowa", "hardy_to_f": -15} if dataset == "iowa" else {})
    )
    assert list(tables) == load_manifest()[dataset].tables
    for reference in (shared / "prepared" / dataset).iterdir():
        write_table(tables[reference.stem], tmp_path / reference.name)
        actual, expected = (
            frame.sort_values(list(frame.columns), ignore_index=True)
            for frame in map(pd.read_csv, [tmp_path / reference.name, reference])
        )
        pd.testing.assert_frame_equal(actual, expected, rtol=1e-4, check_dtype=False)


def test_recipe_lists_every_excluded_row(shared):
    tables = prepare_dataset(shared, "myall")
    raw = pd.read_csv(shared / "sources" / "myall" / "survey_data.csv")
    assert len(tables["heights"]) + tables["left_out"]["row"].nunique() == len(raw)


@pytest.mark.slow
def test_iowa_records_omit_the_studys_state(shared):
    records = prepare_dataset(shared, "iowa", state="ohio", hardy_to_f=-10)["naturalized_elsewhere"]
    assert "Ohio" not in set(records["region"])
    assert ["Acer ginnala", "Iowa"] in records.to_numpy().tolist()


@pytest.mark.slow
def test_iowa_recipe_takes_another_state(shared):
    iowa = pd.read_csv(shared / "prepared" / "iowa" / "species.csv").set_index("species")["naturalized"]
    ohio = prepare_dataset(shared, "iowa", state="ohio", hardy_to_f=-10)["species"].set_index("species")[
        "naturalized"
    ]
    assert set(ohio.index) > set(iowa.index)
    assert (iowa["Acer platanoides"], ohio["Acer platanoides"]) == (0, 1)
