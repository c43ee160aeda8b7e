"""The base class of the JSON files that pipeline stages exchange."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict

from woodcast.io.files import write_text


class JsonRecord(BaseModel):
    """A model that is saved to and loaded from one JSON file."""

    model_config = ConfigDict(extra="forbid")

    def save(self, path: str | Path) -> None:
        write_text(path, self.model_dump_json(indent=1) + "\n")

    @classmethod
    def load(cls, path: str | Path) -> Self:
        return cls.model_validate_json(Path(path).read_bytes())
