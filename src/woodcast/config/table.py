"""The settings of one input table."""

import codecs
import datetime as dt
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from woodcast.config.settings import Settings, wrap_in_list


def _format_yaml_scalar(value: Any) -> Any:
    """Return the text of an unquoted date, boolean or null, which YAML parses into other types."""
    return "" if value is None else str(value) if isinstance(value, bool | dt.date) else value


def _wrap_values(values: Any) -> Any:
    return [None] if values is None else wrap_in_list(values)


CellText = Annotated[str, BeforeValidator(_format_yaml_scalar)]
CellTexts = Annotated[list[CellText], BeforeValidator(_wrap_values), Field(min_length=1)]


class Table(Settings):
    """An input table. A bare path stands for `{path: ...}`."""

    path: list[str] = Field(
        min_length=1,
        description="A file, or several to stack, relative to the working directory: CSV or TSV "
        "(gzipped too), xlsx, xls, ods, Parquet, or R's .rda, .rdata and .rds.",
    )
    columns: dict[str, CellTexts] = Field(
        default={},
        description="woodcast's name for a column, mapped to the file's. A list makes a composite key. "
        "A mapped column replaces one that already has that name. `trait` and `value` mark a long table.",
    )
    sheet: list[str] = Field(
        default=[],
        description="The workbook's sheet, or the R file's data frame; several are stacked. "
        "Needed only where more than one has the required columns.",
    )
    where: dict[str, CellTexts] = Field(
        default={},
        description="Columns, each with the values that a row must have there to be used. "
        "The other rows are listed in excluded.csv.",
    )
    missing: list[CellText | dict[str, CellTexts]] = Field(
        default=[],
        description="Codes for a missing value, besides empty cells, NA and NULL. An entry such as "
        "`{height: [999]}` applies to one column.",
    )
    trusted_values: list[CellText] = Field(
        default=[],
        description="Values that are real data, although they look like a missing-value code, a placeholder "
        "date, a summary row's label or an identifier that a spreadsheet converted.",
    )
    ignore: list[str] = Field(default=[], description="Columns to leave unread, such as notes.")
    categorical: list[str] = Field(
        default=[], description="Traits or predictors to read as categories although they look like numbers."
    )
    header_row: int | None = Field(
        default=None,
        ge=1,
        description="The number of the header's row. Needed only where the rows above it look like data.",
    )
    decimal: Literal[".", ","] | None = Field(
        default=None, description="The decimal mark. Needed only where the file leaves it open, as in 1,234."
    )
    date_format: str | None = Field(
        default=None,
        description="A strptime pattern such as `%d/%m/%Y`. Needed only where the file leaves the order of "
        "day and month open.",
    )
    encoding: str | None = Field(
        default=None, description="Needed only for text that is not UTF-8, UTF-16 or Windows-1252."
    )

    @model_validator(mode="before")
    @classmethod
    def _expand_bare_path(cls, values: Any) -> Any:
        return {"path": values} if isinstance(values, str | list) else values

    _wrap_lists = field_validator(
        "path", "sheet", "missing", "trusted_values", "ignore", "categorical", mode="before"
    )(wrap_in_list)

    @field_validator("encoding")
    @classmethod
    def _validate_encoding(cls, name: str | None) -> str | None:
        try:
            return name and codecs.lookup(name).name
        except LookupError:
            raise ValueError(
                f"'{name}' is not an encoding. Use a name such as cp1250 or mac-roman."
            ) from None
