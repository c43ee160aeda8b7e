"""Reading and writing the YAML files of keys and matrices."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from woodcast.exceptions import InputError
from woodcast.invasion.config import EXAMPLE_KEY_DIRECTORY, EXAMPLE_PREFIX
from woodcast.invasion.models.keys.key import Key
from woodcast.invasion.models.keys.matrix import Matrix
from woodcast.io.files import write_text
from woodcast.messages import format_truncated_list

MAX_FILE_BYTES = 200_000


class _UniqueKeyLoader(yaml.SafeLoader):
    """Rejects duplicate mapping keys. PyYAML would silently keep the last of two steps with one name."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = [key_node.value for key_node, _ in node.value]
        for key_node, _ in node.value:
            if names.count(key_node.value) > 1:
                problem = f"'{key_node.value}' occurs twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key_node.start_mark)
        return super().construct_mapping(node, deep)


def read_key_file[T: (Key, Matrix)](path: Path, key_class: type[T]) -> T:
    if not path.is_file():
        examples = (EXAMPLE_PREFIX + example.stem for example in sorted(EXAMPLE_KEY_DIRECTORY.glob("*.yaml")))
        raise InputError(
            f"The key file {path} does not exist. Correct the path, or use one of: "
            f"{format_truncated_list(examples, 10)}."
        )
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} exceeds the limit of {MAX_FILE_BYTES:,} bytes for a key. Check the path.")
    try:
        return key_class.model_validate(yaml.load(path.read_bytes(), _UniqueKeyLoader))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    except ValidationError as error:
        messages = [
            f"{path}, {'.'.join(map(str, detail['loc'])) or 'top level'}: "
            f"{detail['msg'].removeprefix('Value error, ')}. docs/invasion.md describes the format."
            for detail in error.errors()
        ]
        raise InputError("\n".join(messages)) from None


def write_key_file(key: Key | Matrix, path: Path, simulated: bool) -> None:
    content = key.model_dump(by_alias=True, exclude_defaults=True)
    header = "# Simulated data.\n" if simulated else ""
    write_text(path, header + yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=100))
