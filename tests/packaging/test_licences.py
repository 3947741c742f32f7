import runpy
from pathlib import Path


def test_a_bundle_has_the_gnu_licences_on_a_system_without_them(tmp_path):
    gather = runpy.run_path(Path(__file__).parents[2] / "packaging/licences.py")["gather"]
    gather.__globals__.update(_COMMON=tmp_path / "absent", distributions=list)
    text = " ".join(gather([]).split())
    assert "GNU GENERAL PUBLIC LICENSE Version 3" in text
    assert "GNU LESSER GENERAL PUBLIC LICENSE Version 3" in text
    assert "GNU LESSER GENERAL PUBLIC LICENSE Version 2.1" in text
