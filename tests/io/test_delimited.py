import pytest

from tests.io.samples import CLEAN, assert_clean
from woodcast.exceptions import InputError


def test_declared_encoding_is_strict(read_file):
    content = CLEAN.replace("Épicéa", "Świerk").encode("cp1250")
    with pytest.raises(InputError, match=r"t\.csv, line 2: the text is not utf-8.*`encoding`"):
        read_file(content, encoding="utf-8")
    assert read_file(content, encoding="cp1250")["species"][1] == "Świerk"


def test_declared_utf8_allows_a_byte_order_mark(read_file):
    assert_clean(read_file(CLEAN.replace("tree", '"tree"').encode("utf-8-sig"), encoding="utf-8"))
