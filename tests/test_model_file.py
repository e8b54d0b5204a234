import os
import struct

import pytest

import votary
from votary import model_file
from votary.atomic import write_atomically


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "model.votary"
    model_file.save(path, "selector", {"note": "é"}, {"trees": bytes(range(40))})
    return path


def test_every_truncation_is_refused(saved):
    whole = saved.read_bytes()
    for size in range(len(whole)):
        saved.write_bytes(whole[:size])
        with pytest.raises(ValueError, match=r"model\.votary: (not a Votary|.*cut short)"):
            votary.load(saved)


def test_every_altered_byte_is_refused(saved):
    whole = saved.read_bytes()
    for position in range(len(whole)):
        altered = bytearray(whole)
        altered[position] ^= 1
        saved.write_bytes(altered)
        with pytest.raises(ValueError, match=r"not a Votary model file|altered|newer release"):
            votary.load(saved)


def test_a_newer_format_asks_for_an_upgrade(saved):
    whole = bytearray(saved.read_bytes())
    struct.pack_into("<I", whole, len(model_file.MAGIC), model_file.FORMAT_VERSION + 1)
    saved.write_bytes(whole)
    with pytest.raises(ValueError, match="upgrade Votary"):
        votary.load(saved)


@pytest.mark.parametrize("kind", ["os", "votary.cli", "selector", "booster"])
def test_a_sound_container_with_foreign_content_is_refused(tmp_path, kind):
    model_file.save(tmp_path / "odd.votary", kind, {}, {})
    with pytest.raises(model_file.ModelFileError, match=r"odd\.votary"):
        votary.load(tmp_path / "odd.votary")


def test_a_failed_write_keeps_the_old_file(saved):
    before = saved.read_bytes()

    def full_disk():
        yield b"half"
        raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match=r"No space.*model\.votary"):
        write_atomically(saved, full_disk())
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_writing_through_a_link_keeps_the_link(saved):
    link = saved.with_name("latest.votary")
    link.symlink_to(saved)
    write_atomically(link, [b"new"])
    assert link.is_symlink()
    assert saved.read_bytes() == b"new"


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_atomically(pipe, [b"report"])
    assert os.read(reader, 100) == b"report"
    assert pipe.is_fifo()
    os.close(reader)
