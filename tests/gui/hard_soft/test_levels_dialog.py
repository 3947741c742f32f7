"""The window asks which label is hard, where the labels do not say."""

from workbench.gui import opening
from workbench.gui.hard_soft.levels import LevelsDialog
from workbench.tables.levels import HARD


def test_labels_in_doubt_are_put_in_order(window, qtbot, settle, tmp_path):
    state, path = window.state, tmp_path / "rigs.csv"
    path.write_text("rig,x,y\n" + "".join(f"{'pqr'[n % 3]},{n * 0.37 % 1:.2f},{n / 7}\n" for n in range(30)))
    window.opener.open([path])
    settle(state)
    qtbot.wait(50)
    columns = window.pages["table"].content.columns
    columns.list.setCurrentItem(columns.list.topLevelItem(0))
    qtbot.wait(10)
    assert all(columns.childAt(b.mapTo(columns, b.rect().center())) is b for b in columns.buttons.values())
    columns.buttons["hard"].click()
    assert state.data.hard is None
    dialog = columns.findChild(LevelsDialog)
    assert dialog.order == ["r", "q", "p"]
    dialog.down.click()
    dialog.accept()
    assert state.data.levels[:3].tolist() == [0, HARD, 1]
    assert state.project.recipe.method.key == "hard-soft"


def test_the_welcome_card_finds_the_measurements(window, settle, tmp_path, monkeypatch):
    soft, hard = ([f"{n * 0.37 % 1:.3f},{n / 7:.3f}" for n in rows] for rows in (range(30), range(30, 34)))
    marked = [f"{line},{'simulated' if line in soft else 'measured'}" for line in soft + hard]
    for name, lines in {"a": ["x,y", *hard], "b": ["x,y", *soft], "c": ["x,y,source", *marked]}.items():
        (tmp_path / name).write_text("\n".join(lines))
    for names in ("ab", "c"):
        monkeypatch.setattr(opening, "ask_open", lambda *_, names=names: [tmp_path / n for n in names])
        window.opener.ask_samples()
        settle(window.state)
        assert window.state.data.name.startswith(names[-1])
        assert window.state.data.hard.tolist() == [False] * 30 + [True] * 4
        assert window.state.project.recipe.method.key == "hard-soft"
