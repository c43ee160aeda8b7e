import shutil
import subprocess

import numpy as np
import pytest
from matplotlib.image import imread

from tests.conftest import require_resource
from woodcast.plotting.export import write_figure
from woodcast.plotting.layout import create_figure


def create_labelled_figure(label):
    figure = create_figure(3, 2)
    figure.subplots().set(xlabel=label, ylabel="Height (cm)")
    return figure


@pytest.mark.filterwarnings("error")  # Matplotlib warns of a missing glyph
def test_characters_outside_the_font_subset_are_drawn(tmp_path, caplog):
    require_resource(shutil.which("pdftotext"), "pdftotext is not on PATH")
    label = "Age, Dąb, Берёза"
    write_figure(create_labelled_figure(label), [tmp_path / "figure.png", tmp_path / "figure.pdf"])
    assert label in subprocess.check_output(["pdftotext", tmp_path / "figure.pdf", "-"], text=True)
    assert "findfont" not in caplog.text


def test_label_wider_than_the_figure_is_not_clipped(tmp_path):
    write_figure(create_labelled_figure("W" * 60), [tmp_path / "figure.png"], simulated=True)
    image = imread(tmp_path / "figure.png")
    assert image.shape[1] > 5 * 130
    assert np.all(image[[0, -1]] == 1) and np.all(image[:, [0, -1]] == 1)
