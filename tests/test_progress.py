import logging

from woodcast import progress


def test_progress_is_logged_as_plain_lines(caplog, monkeypatch):
    monkeypatch.setattr(progress, "LOG_INTERVAL_SECONDS", 0)
    with caplog.at_level(logging.INFO):
        assert list(progress.track_progress(iter("abc"), "folds", total=3)) == ["a", "b", "c"]
    assert caplog.messages[-1] == "3 of 3 folds done, about 00:00 left"
