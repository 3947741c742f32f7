from workbench.gui.run_view import RunView
from workbench.gui.widgets import Text, column


class SlopesView(RunView):
    title = "Slopes"

    def __init__(self, state):
        super().__init__(state)
        self.text = Text()
        self.setLayout(column(self.text))

    def show_frame(self, frame):
        detail = frame.generation.detail if frame.generation else frame.run.detail
        self.text.setText(f"{len(detail.slopes)} slopes")
