"""When the characters listen to the host, and what they are hearing."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from vtuber.ui.widgets import button, elastic_label, plain_label, row
from vtuber.world.messages import Command, Hearing, HoldToTalk, Listening, ListeningMode, SetListening

TALK_KEY = Qt.Key.Key_F8
MODES = {
    ListeningMode.ALWAYS: ("Always", "They answer whatever you say"),
    ListeningMode.NAMED: ("When named", "They answer only when you say one of their names"),
    ListeningMode.PUSH_TO_TALK: ("Push to talk", "They hear you only while you hold the talk button"),
}


class MicrophonePanel(QWidget):
    """Shows only what the show has confirmed, so that it never claims a mute that did not happen."""

    def __init__(self, send: Callable[[Command], None]) -> None:
        super().__init__()
        self._send = send
        self._state: Listening | None = None
        self._holding = False
        self.hearing = elastic_label("hearing")
        self._modes = {mode: button(text, "mode", tip) for mode, (text, tip) in MODES.items()}
        for mode, choice in self._modes.items():
            choice.setCheckable(True)
            choice.clicked.connect(lambda checked=False, mode=mode: self._request(mode=mode))
        self._mute = button("Mute", "mute", "Stop the characters from hearing your microphone")
        self._mute.setCheckable(True)
        self._mute.clicked.connect(lambda: self._request(toggle_mute=True))
        self._talk = button("Hold to talk (F8)", "talk", "F8 works while this window is in front")
        self._talk.pressed.connect(lambda: self.hold(True))
        self._talk.released.connect(lambda: self.hold(False))
        self.buttons = row(self._talk, self._mute, stretch=self._talk)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(row(plain_label("faint", "Listen "), *self._modes.values()))
        layout.addLayout(self.buttons)
        self._mirror()

    def observe(self, update: Listening | Hearing) -> None:
        if isinstance(update, Listening):
            self._state = update
            self._mirror()
        else:
            heard = " ".join(f"Hearing you… {update.text}".split()) if update.active else ""
            width = self.hearing.width()
            self.hearing.setText(
                self.hearing.fontMetrics().elidedText(heard, Qt.TextElideMode.ElideLeft, width)
            )

    def hold(self, down: bool) -> None:
        down = down and self._talk.isEnabled()
        if down != self._holding:
            self._holding = down
            self._talk.setDown(down)
            self._send(HoldToTalk(down))

    def _request(self, mode: ListeningMode | None = None, toggle_mute: bool = False) -> None:
        if self._state:
            self._send(SetListening(mode or self._state.mode, self._state.muted != toggle_mute))
        self._mirror()

    def _mirror(self) -> None:
        state = self._state
        muted = bool(state and state.muted)
        for mode, choice in self._modes.items():
            choice.setEnabled(state is not None)
            choice.setChecked(state is not None and mode == state.mode)
        self._mute.setEnabled(state is not None)
        self._mute.setChecked(muted)
        self._mute.setText("Muted" if muted else "Mute")
        self._talk.setEnabled(state is not None and not muted)
        self.hold(self._holding)
