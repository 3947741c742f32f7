"""The window asks which label is hard, where the labels do not say."""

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
    columns.buttons["hard"].click()
    assert state.data.hard is None
    dialog = columns.findChild(LevelsDialog)
    assert dialog.order == ["r", "q", "p"]
    dialog.down.click()
    dialog.accept()
    assert state.data.levels[:3].tolist() == [0, HARD, 1]
    assert state.project.recipe.method.key == "hard-soft"
