import errno
import os
import subprocess
import sys

import pytest

from workbench.atomic import check_writable, replacing, write_text
from workbench.errors import FileError

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "work.txt"
    path.write_text("earlier")
    return path


def test_a_full_disk_leaves_the_earlier_file_and_no_litter(earlier, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(FileError, match=r"work\.txt cannot be written\. No space left"):
        write_text(earlier, "later")
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["earlier"]


def test_a_kill_leaves_the_earlier_file_and_no_litter(earlier):
    script = (
        "import os, sys; from workbench.atomic import replacing\n"
        "with replacing(sys.argv[1]) as stream: stream.write(b'half'); stream.flush(); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, earlier]).returncode == 9
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["earlier"]


def test_other_systems_get_the_same_file(earlier, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with replacing(earlier) as stream:
        stream.write(b"later")
        assert list(earlier.parent.iterdir()) == [earlier] or os.name == "nt"
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["later"]


def test_only_abandoned_drafts_are_swept(earlier):
    old, live = (earlier.with_name(f".workbench-0000000{n}.part") for n in (1, 2))
    old.touch()
    live.touch()
    os.utime(old, (0, 0))
    write_text(earlier, "later")
    assert set(earlier.parent.iterdir()) == {earlier, live}


@posix
def test_an_input_is_known_by_any_spelling_or_link(earlier, monkeypatch):
    monkeypatch.chdir(earlier.parent)
    monkeypatch.setenv("HOME", str(earlier.parent))
    earlier.with_name("soft").symlink_to(earlier)
    earlier.with_name("hard").hardlink_to(earlier)
    for name in ("work.txt", f"../{earlier.parent.name}/work.txt", "soft", "hard"):
        with pytest.raises(FileError, match="one of the inputs"):
            check_writable(name, [None, "iris", "~/work.txt"])
    check_writable(earlier, [None, "", "iris", "a" * 300])
    check_writable("iris", ["iris"])


@pytest.mark.parametrize("attempt", [check_writable, lambda path: write_text(path, "")])
@pytest.mark.parametrize(
    ("name", "cause"), [("absent/a", "no folder"), (".", "is a folder"), ("a" * 300, "long")]
)
def test_an_unwritable_path_names_the_cause(tmp_path, attempt, name, cause):
    with pytest.raises(FileError, match=cause):
        attempt(tmp_path / name)


def test_checking_writes_nothing(earlier):
    check_writable(earlier)
    check_writable(earlier.with_name("new"))
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["earlier"]


@posix
def test_links_and_permissions_survive(earlier):
    earlier.chmod(0o600)
    link = earlier.with_name("link")
    link.symlink_to(earlier)
    write_text(link, "later")
    assert link.is_symlink()
    assert (earlier.read_text(), earlier.stat().st_mode & 0o777) == ("later", 0o600)


@posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text(tmp_path / "pipe", "through")
        assert reader.read() == "through"
