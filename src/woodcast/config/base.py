"""Settings that every analysis shares: a table, a public source, and a study."""

import re
from collections.abc import Sequence
from typing import Any, Self

from pydantic import BaseModel, Field, field_validator, model_serializer, model_validator

from woodcast.config.datasets import load_manifest
from woodcast.config.settings import Settings as Settings
from woodcast.config.settings import wrap_in_list as wrap_in_list
from woodcast.config.table import Table as Table
from woodcast.paths import DEMO_DIRECTORY, PREPARED_DIRECTORY

DEFAULT_SEED = 100
COMPARISON_SECTION = "all-curves"
RESERVED_NAMES = {COMPARISON_SECTION, "check", "sources", "report"}


class Source(Settings):
    """A public data set that woodcast downloads and prepares. A bare name stands for `{dataset: ...}`."""

    dataset: str = Field(description="myall, kuringgai, riberalta, rainier, iowa or britain.")
    state: str = Field(
        default="Iowa",
        pattern=r"^[A-Za-z .]+$",
        description="For the iowa recipe: the US state, by its full name, where naturalization is recorded.",
    )
    hardy_to_f: int = Field(
        default=-15,
        description="For the iowa recipe: keep species that survive this temperature, in degrees Fahrenheit. "
        "The default suits Iowa's winters; raise it for a milder state.",
    )

    @model_validator(mode="before")
    @classmethod
    def _expand_bare_name(cls, values: Any) -> Any:
        return {"dataset": values} if isinstance(values, str) else values

    @model_validator(mode="after")
    def _validate_dataset(self) -> Self:
        if self.dataset not in load_manifest():
            raise ValueError(f"unknown data set '{self.dataset}'. Choose from {', '.join(load_manifest())}.")
        if self.dataset != "iowa" and self.directory_name != self.dataset:
            raise ValueError("state and hardy_to_f belong to the iowa recipe alone. Remove them.")
        return self

    @model_serializer(when_used="json")
    def _dump_applicable_settings(self) -> dict[str, Any]:
        """The report shows the config, where another data set must not appear with Iowa's defaults."""
        return {"dataset": self.dataset} | self.recipe_options

    @property
    def recipe_options(self) -> dict[str, Any]:
        """The keyword arguments of the data set's recipe."""
        return self.model_dump(exclude={"dataset"}) if self.dataset == "iowa" else {}

    @property
    def directory_name(self) -> str:
        """The directory under resources/prepared. Each combination of settings has its own."""
        if self.model_dump(exclude_defaults=True).keys() == {"dataset"}:
            return self.dataset
        return f"{self.dataset}-{re.sub('[^a-z]+', '-', self.state.lower())}_{self.hardy_to_f}F"


def find_tables(value: object) -> list[Table]:
    """Return every table setting in `value`, at any depth."""
    if isinstance(value, Table):
        return [value]
    if isinstance(value, BaseModel):
        value = dict(value)
    if isinstance(value, dict):
        value = list(value.values())
    return [table for item in value for table in find_tables(item)] if isinstance(value, list | tuple) else []


class Study(Settings):
    """The settings that every study has."""

    name: str = Field(description="Names the directory under results/: letters, digits, '-', '_' and '.'.")
    source: Source | None = Field(
        default=None, description="A public data set that supplies the tables left unset."
    )
    simulated: bool = Field(
        default=False,
        description="Label every figure, table and page as simulated. Always on for the demo's own files.",
    )

    @model_validator(mode="before")
    @classmethod
    def _fill_tables_from_source(cls, values: Any) -> Any:
        if not isinstance(values, dict) or values.get("source") is None:
            return values
        source = Source.model_validate(values["source"])
        dataset = load_manifest()[source.dataset]
        if values.get("analysis", dataset.analysis) != dataset.analysis:
            raise ValueError(f"the source {source.dataset} is for the {dataset.analysis} analysis.")
        tables = [table for table in dataset.tables if table in cls.model_fields]
        return {
            table: {"path": f"{PREPARED_DIRECTORY}/{source.directory_name}/{table}.csv"} for table in tables
        } | values

    @field_validator("name")
    @classmethod
    def _validate_name(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w.-]{0,79}", name):
            raise ValueError(
                f"'{name}' cannot name a directory. Use up to 80 letters, digits, '-', '_' and '.'."
            )
        if name.lower().removesuffix(".html") in RESERVED_NAMES:
            raise ValueError(f"woodcast uses the name '{name}' itself. Choose another.")
        return name

    def validate_references(self, studies: Sequence[Study]) -> None:
        """Raise InputError if this study refers to one that is not among `studies`."""

    @property
    def paths(self) -> list[str]:
        """Every table file that the study reads."""
        return list(dict.fromkeys(path for table in find_tables(self) for path in table.path))

    @property
    def datasets(self) -> list[str]:
        """The public data sets behind those files, whether `source` or a path named them."""
        return [
            name
            for name in load_manifest()
            if any(f"{PREPARED_DIRECTORY}/{name}" in path for path in self.paths)
        ]

    @property
    def is_simulated(self) -> bool:
        return self.simulated or any(f"{DEMO_DIRECTORY}/" in path for path in self.paths)
