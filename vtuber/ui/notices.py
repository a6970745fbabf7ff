"""Faults and news for the host, as banners that never block the window."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from vtuber.ui.widgets import button, elastic_label, row
from vtuber.world.messages import Notice

MAX_BANNERS = 3
MAX_CHARS = 400
INFO_SHOWN_MS = 20_000


class Notices(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._banners: dict[str, QFrame] = {}
        self._stack = QVBoxLayout(self)
        self._stack.setContentsMargins(0, 0, 0, 0)
        self.hide()

    def observe(self, notice: Notice) -> None:
        """A fault stays until it is dismissed or newer notices push it out; a repeat replaces it."""
        self._dismiss(notice.text)
        if len(self._banners) == MAX_BANNERS:
            news = (text for text, banner in self._banners.items() if banner.objectName() == "info")
            self._dismiss(next(news, next(iter(self._banners))))
        self._banners[notice.text] = banner = self._banner(notice)
        self._stack.addWidget(banner)
        self.show()

    def _banner(self, notice: Notice) -> QFrame:
        banner = QFrame()
        banner.setObjectName(notice.level)
        label = elastic_label()
        label.setWordWrap(True)
        label.setText(_breakable(notice.text[:MAX_CHARS]))
        close = button("×", "dismiss", "Dismiss")
        close.clicked.connect(lambda: self._dismiss(notice.text))
        layout = row(label, close, stretch=label)
        layout.setContentsMargins(10, 8, 4, 8)
        layout.setAlignment(close, Qt.AlignmentFlag.AlignTop)
        banner.setLayout(layout)
        if notice.level == "info":
            expiry = QTimer(banner, singleShot=True)
            expiry.timeout.connect(close.click)
            expiry.start(INFO_SHOWN_MS)
        return banner

    def _dismiss(self, text: str) -> None:
        if banner := self._banners.pop(text, None):
            banner.hide()
            banner.deleteLater()
        self.setVisible(bool(self._banners))


def _breakable(text: str) -> str:
    """A label wraps only between words, and a Windows path is one long word."""
    return text.replace("\\", "\\\u200b")
