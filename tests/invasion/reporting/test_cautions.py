from woodcast.invasion.reporting.cautions import list_cautions


def test_missing_key_adds_caution(screener):
    without_key = screener.tables | {"performance": screener.tables["performance"].query("rule != 'fixed'")}
    for tables, is_expected in ((screener.tables, False), (without_key, True)):
        assert any("key with matrix are left out" in text for text in list_cautions(tables)) == is_expected
