"""Find whatever can be clicked or typed into, and work it at random. No control is known by name."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QSlider,
    QTabBar,
    QTextBrowser,
    QWidget,
)

Key, LEFT, PLAIN = Qt.Key, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
_STANDARD = (QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QSlider, QTabBar)
_HANDLERS = ("mousePressEvent", "mouseReleaseEvent", "mouseDoubleClickEvent", "keyPressEvent")
_TEXTS = ("", "0", "1", "2", "7", "0.5", "-3", "1e-9", "2,5", "nan", "x", "<b>a&b", "=1+1", "2024-03-01")
_KEYS = (Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Space, Key.Key_Plus, Key.Key_End)
# These would reach beyond this process.
_LEFT_ALONE = ("scheduler", "processes", "uci repository")


def allowed(name):
    return not any(word in name.replace("&", "").lower() for word in _LEFT_ALONE)


def controls(part):
    """The usual ones, and any widget whose own class handles the mouse or the keys."""
    return [
        widget
        for widget in part.findChildren(QWidget)
        if widget.isVisible()
        and widget.isEnabled()
        and (isinstance(widget, (*_STANDARD, QTextBrowser)) or _handles_input(widget))
        and not isinstance(widget.parent(), QAbstractSpinBox)
        and allowed(widget.accessibleName())
    ]


def kind_of(widget):
    """Its class and label, after the class of the part that it belongs to."""
    owner = widget.parent()
    while owner.parent() and not type(owner).__module__.startswith("workbench"):
        owner = owner.parent()
    label = widget.text() if isinstance(widget, QAbstractButton) else ""
    name = "".join(letter for letter in widget.accessibleName() or label if not letter.isdigit())
    return f"{type(owner).__name__}: {type(widget).__name__} {name[:30]}".strip()


def operate(widget, random):
    if isinstance(widget, QAbstractButton):
        widget.click()
    elif isinstance(widget, QComboBox):
        QTest.keyClick(widget, random.choice([Key.Key_Down, Key.Key_Up, Key.Key_End, Key.Key_Home]))
    elif isinstance(widget, QSlider):
        widget.setValue(random.randint(widget.minimum(), widget.maximum()))
    elif isinstance(widget, QAbstractSpinBox | QLineEdit):
        type_into(widget, random)
    else:
        _point_at(widget, random)


def type_into(editor, random):
    editor.selectAll()
    QTest.keyClick(editor, Key.Key_Delete)
    QTest.keyClicks(editor, random.choice(_TEXTS))
    QTest.keyClick(editor, Key.Key_Return)


def _handles_input(widget):
    own = [kind for kind in type(widget).__mro__ if not kind.__module__.startswith(("PySide6", "Shiboken"))]
    return any(name in vars(kind) for kind in own for name in _HANDLERS)


def _point_at(widget, random):
    area = widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
    height = min(area.height(), 200) if isinstance(widget, QAbstractItemView) else area.height()
    here, there = (QPoint(random.randint(0, area.width()), random.randint(0, height)) for _ in range(2))
    gesture = random.choices(["click", "double", "drag", "wheel", "key", "copy"], [8, 2, 2, 2, 2, 1])[0]
    if gesture == "wheel":
        turn, place = QPoint(0, random.choice([-360, 120, 480])), QPointF(here)
        where = place, area.mapToGlobal(place), QPoint(), turn
        event = QWheelEvent(*where, Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False)
        QApplication.sendEvent(area, event)
    elif gesture == "key":
        QTest.keyClick(widget, random.choice(_KEYS))
    elif gesture == "copy":
        for key in (Key.Key_A, Key.Key_C):
            QTest.keyClick(widget, key, Qt.KeyboardModifier.ControlModifier)
    elif gesture == "drag":
        QTest.mousePress(area, LEFT, pos=here)
        QTest.mouseMove(area, there, 20)
        QTest.mouseRelease(area, LEFT, pos=there)
    else:
        QTest.mouseClick(area, LEFT, pos=here)
        if gesture == "double":
            QTest.mouseDClick(area, LEFT, pos=here)
            QTest.mouseRelease(area, LEFT, pos=here)
