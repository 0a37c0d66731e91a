import os
import threading

import pytest

from decoder.files import read_ahead


@pytest.mark.skipif(not hasattr(os, "posix_fadvise"), reason="the system takes no such advice")
def test_tables_are_requested_once_and_only_for_a_long_job(tmp_path, monkeypatch):
    (tmp_path / "entries.npy").write_bytes(bytes(1_200_000))
    (tmp_path / "gone.npy").write_bytes(bytes(10))
    starts = []
    monkeypatch.setattr(read_ahead, "_SMALLEST", 0)
    monkeypatch.setattr(os, "posix_fadvise", lambda _, start, *__: starts.append(start))
    monkeypatch.setattr(threading.Thread, "start", threading.Thread.run)
    reader = read_ahead.ReadAhead([tmp_path])
    (tmp_path / "gone.npy").unlink()
    reader.before(5)
    assert starts == []
    reader.before(5)
    reader.before(5)
    assert starts == [0, 1 << 19, 2 << 19]
