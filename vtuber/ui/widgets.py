"""Small parts that the control room's panels are made of."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QSizePolicy, QWidget


def plain_label(style: str = "", text: str = "") -> QLabel:
    """Qt would otherwise render anything that looks like HTML."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText)
    label.setObjectName(style)
    return label


def elastic_label(style: str = "") -> QLabel:
    """Takes the width that is left, and never makes the window wider."""
    label = plain_label(style)
    label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return label


def button(text: str, style: str, tip: str) -> QPushButton:
    made = QPushButton(text)
    made.setObjectName(style)
    made.setToolTip(tip)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the cursor in the text box.
    return made


def row(*widgets: QWidget, stretch: QWidget | None = None) -> QHBoxLayout:
    layout = QHBoxLayout()
    layout.setSpacing(6)
    for widget in widgets:
        layout.addWidget(widget, int(widget is stretch))
    return layout
