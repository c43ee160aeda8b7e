"""Rendering of the Jinja templates in workflow/report/page."""

import base64
import re
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from woodcast import __version__
from woodcast.paths import TEMPLATE_DIRECTORY


def _embed_png(path: str | Path) -> dict[str, Any]:
    content = Path(path).read_bytes()
    width, height = struct.unpack(">II", content[16:24])
    return {
        "src": f"data:image/png;base64,{base64.b64encode(content).decode()}",
        "width": width,
        "height": height,
    }


def _mark_code(text: str) -> Markup:
    """Escape `text`, and render each span between backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


def render_page(template: str, filters: dict[str, Callable[..., Any]] | None = None, **values: Any) -> str:
    """Render a template with autoescaping. An undefined variable is an error."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATE_DIRECTORY / "page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        embed_png=_embed_png, mark_code=_mark_code, format_count="{:,}".format, **(filters or {})
    )
    return environment.get_template(template).render(version=__version__, **values)
