import numpy as np
import pytest

from decoder import UserError
from decoder.base.packed import Packed
from decoder.files.stored_arrays import HEADER, PackedWriter, StoredArrays, save_arrays


def random_rows(seed, widths, count=101):
    random = np.random.default_rng(seed)
    return np.column_stack([random.integers(1 << width, size=count) for width in widths])


@pytest.mark.parametrize("widths", [(0,), (1,), (57,), (3, 0, 57, 13)])
def test_fields_follow_each_other_from_the_lowest_bit(widths):
    rows = random_rows(0, widths)
    packed, expected = Packed.of(rows, widths), 0
    for row in rows[::-1].tolist():
        for value, width in zip(row[::-1], widths[::-1], strict=True):
            expected = expected << width | value
    assert int.from_bytes(packed.bytes.tobytes(), "little") == expected
    for field, column in enumerate(rows.T):
        assert packed.field(field).tolist() == column.tolist()
        assert packed.field(field, np.array([100, 7])).tolist() == column[[100, 7]].tolist()


def test_what_lies_outside_a_field_or_the_rows_is_refused():
    for value in (-1, 8):
        with pytest.raises(ValueError, match="does not fit"):
            Packed.of(np.array([value]), [3])
    with pytest.raises(IndexError):
        Packed.of(np.array([5, 2]))[np.array([2])]


def test_an_array_written_in_parts_equals_the_whole(tmp_path):
    rows = random_rows(1, (5, 18))
    in_parts = PackedWriter(tmp_path, "parts", (5, 18))
    for part in np.split(rows, [0, 3, 4, 50]):
        in_parts.append(part)
    save_arrays(tmp_path, "test", 1, {"parts": in_parts, "whole": Packed.of(rows)})
    assert (tmp_path / "parts.npy").read_bytes() == (tmp_path / "whole.npy").read_bytes()
    assert StoredArrays(tmp_path, "test").packed("parts", 2).field(1).tolist() == list(rows[:, 1])

    (tmp_path / HEADER).write_text((tmp_path / HEADER).read_text().replace("18", "19"))
    with pytest.raises(UserError, match=r"parts\.npy holds the wrong kind"):
        StoredArrays(tmp_path, "test").packed("parts", 2)
