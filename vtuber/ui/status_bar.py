"""Whether the show is loading or ready, and how fast it last answered."""

from PySide6.QtWidgets import QProgressBar, QVBoxLayout, QWidget

from vtuber.ui import theme
from vtuber.ui.widgets import elastic_label, plain_label, row
from vtuber.world.messages import Loading, Ready, Timed


class StatusBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._ready = False
        self._loading: dict[str, float] = {}
        self._lamp = plain_label(text="●")
        self._status = elastic_label("status")
        self._delay = plain_label("faint")
        self._delay.setToolTip("From the end of a question to the first sound of its reply")
        self._progress = QProgressBar(textVisible=False)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(2, 0, 2, 0)
        layout.addLayout(row(self._lamp, self._status, self._delay, stretch=self._status))
        layout.addWidget(self._progress)
        self._refresh()

    def observe(self, update: Loading | Ready | Timed) -> None:
        match update:
            case Loading(what, fraction):
                self._loading[what] = fraction or 0.0
            case Ready():
                self._ready = True
                self._loading.clear()
            case Timed(stages_ms=stages_ms) if stages_ms:
                self._delay.setText(f"Answered in {max(stages_ms.values()) / 1000:.2f} s")
        self._refresh()

    def _refresh(self) -> None:
        unfinished = {what: fraction for what, fraction in self._loading.items() if fraction < 1}
        busy = bool(unfinished) or not self._ready
        self._lamp.setStyleSheet(f"color: {theme.ACCENT if busy else theme.GOOD}")
        self._progress.setVisible(busy)
        if unfinished:
            what, fraction = max(unfinished.items(), key=lambda item: item[1])
            self._status.setText(f"Loading {what}… {fraction:.0%}" if fraction else f"Loading {what}…")
            self._progress.setValue(round(100 * fraction))
        else:
            self._status.setText("Starting…" if busy else "Ready")
