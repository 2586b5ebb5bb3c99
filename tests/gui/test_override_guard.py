"""An error in a method that Qt calls is reported, and the process goes on."""

import subprocess
import sys

# A division by zero starts in C code, and each case is called from inside another Python call.
SCRIPT = """
import os, sys
import pyqtgraph as pg
from PySide6.QtCore import QAbstractTableModel, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack
from PySide6.QtWidgets import QApplication, QTableView, QWidget
from bmpa_gui.app.override_guard import guard_overrides

def fail(*_):
    return 1 / 0

class Early(QUndoCommand):
    redo = fail

app = QApplication([])
guard_overrides()

class Mixin:
    paintEvent = fail

class Painted(Mixin, QWidget):
    pass

class Filter(QWidget):
    eventFilter = fail

class Model(QAbstractTableModel):
    rowCount = columnCount = lambda *_: 2
    data = fail

class Axis(pg.AxisItem):
    tickStrings = fail  # pyqtgraph's own `paint` calls it

class Slot(QWidget):
    moved = Signal(int)
    def update(self):
        print("slot called", flush=True)

def filtered():
    widget = QWidget()
    widget.installEventFilter(Filter(widget))
    widget.grab()

def table():
    view = QTableView()
    view.setModel(Model(view))
    view.grab()

def plot():
    pg.PlotWidget(axisItems={"left": Axis("left")}).grab()

def slot():
    widget = Slot()
    widget.moved.connect(widget.update)
    widget.moved.emit(1)

cases = {
    "undo": lambda: QUndoStack(app).push(Early()),
    "paint": lambda: Painted().grab(),
    "filter": filtered,
    "table": table,
    "plot": plot,
    "slot": slot,
}
def run_next():
    global name
    if not cases:
        os._exit(0)
    QTimer.singleShot(0, run_next)
    name = next(iter(cases))
    cases.pop(name)()

sys.excepthook = lambda kind, *_: print(name, kind.__name__, flush=True)
QTimer.singleShot(0, run_next)
app.exec()
"""


def test_an_error_in_an_override_does_not_end_the_process():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    failing = ("undo", "paint", "filter", "table", "plot")
    expected = {f"{name} ZeroDivisionError" for name in failing} | {"slot called"}
    assert set(done.stdout.splitlines()) == expected
