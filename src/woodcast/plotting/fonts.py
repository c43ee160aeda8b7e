"""Subsets of DejaVu Sans with the common characters only.

Matplotlib parses a font's tables for every text and again for every PDF, which for DejaVu's 6,000 glyphs
takes a third of a figure's time. Other characters fall back to the whole font.
"""

import hashlib
from pathlib import Path

import matplotlib as mpl
from matplotlib.font_manager import fontManager

from woodcast.io.files import write_atomically

FALLBACK_FAMILY, SUBSET_FAMILY = "DejaVu Sans", "DejaVu Sans subset"
_CHARACTERS = "".join(map(chr, [*range(0x20, 0x7F), *range(0xA0, 0x100)])) + "αβγλσω−–’…←→√≤≥■"
_FONT_NAMES = ["DejaVuSans", "DejaVuSans-Oblique", "DejaVuSans-Bold", "DejaVuSans-BoldOblique"]
_FAMILY_NAME_IDS = (1, 16)  # the PostScript name stays, so that a PDF editor finds the font


def _write_subset(source_path: Path, output_path: Path) -> None:
    from fontTools import subset

    options = subset.Options(
        hinting=False, layout_features=[], legacy_kern=True, glyph_names=True, notdef_outline=True
    )
    options.drop_tables += ["FFTM", "GDEF", "GPOS", "GSUB", "MATH"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(text=_CHARACTERS)
    with subset.load_font(source_path, options) as font, write_atomically(output_path) as temporary_path:
        subsetter.subset(font)
        for record in font["name"].names:
            if record.nameID in _FAMILY_NAME_IDS:
                record.string = SUBSET_FAMILY
        font.save(temporary_path)


def register_font_subsets() -> None:
    """Make `SUBSET_FAMILY` available. The files are written once, to Matplotlib's cache directory."""
    version = hashlib.sha256(mpl.__version__.encode() + Path(__file__).read_bytes()).hexdigest()[:12]
    for name in _FONT_NAMES:
        path = Path(mpl.get_cachedir(), f"woodcast-{name}-{version}.ttf")
        if not path.exists():
            _write_subset(Path(mpl.get_data_path(), "fonts", "ttf", f"{name}.ttf"), path)
        fontManager.addfont(path)
