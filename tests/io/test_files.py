from woodcast.io.files import make_file_stem


def test_file_stems_are_safe_and_distinct():
    stems = [make_file_stem(name) for name in ["a/b", "a.b", "a b", "a_b", "../..", "Épicéa", "x" * 300]]
    assert len(set(stems)) == len(stems)
    assert all(stem.replace("-", "_").isidentifier() and len(stem) <= 60 for stem in stems)
