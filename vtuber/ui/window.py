"""The control room's window. Runs in the control room's own process."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QCloseEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QVBoxLayout, QWidget

from vtuber.engines.link import Link
from vtuber.stage import desktop
from vtuber.ui import theme
from vtuber.ui.control_room import TITLE
from vtuber.ui.conversation import Conversation
from vtuber.ui.microphone_panel import TALK_KEY, MicrophonePanel
from vtuber.ui.notices import Notices
from vtuber.ui.status_bar import StatusBar
from vtuber.ui.transcript import Transcript
from vtuber.ui.widgets import button, row
from vtuber.world import messages
from vtuber.world.events import MAX_TEXT_CHARS
from vtuber.world.messages import Command, Update

WIDTH, HEIGHT = 400, 720
REFRESH_MS = 50  # A flood of chat is laid out in batches.


class ControlWindow(QWidget):
    def __init__(self, colours: Mapping[str, str], send: Callable[[Command], None]) -> None:
        super().__init__()
        self._send = send
        self._conversation = Conversation()
        self._status = StatusBar()
        self._notices = Notices()
        self._transcript = Transcript(colours)
        self._microphone = MicrophonePanel(send)
        self._entry = QLineEdit(maxLength=MAX_TEXT_CHARS, placeholderText="Say something to the cast")
        self._entry.returnPressed.connect(self._say)
        self._refresh = QTimer(self, singleShot=True, interval=REFRESH_MS)
        self._refresh.timeout.connect(lambda: self._transcript.show_lines(self._conversation.lines))
        self._lay_out()

    def observe(self, update: Update) -> None:
        match update:
            case messages.Posted() | messages.Cue() | messages.Spoken():
                self._conversation.observe(update)
                if not self._refresh.isActive():
                    self._refresh.start()
            case messages.Loading() | messages.Ready() | messages.Timed():
                self._status.observe(update)
            case messages.Listening() | messages.Hearing():
                self._microphone.observe(update)
            case messages.Notice():
                self._notices.observe(update)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == TALK_KEY and not event.isAutoRepeat():
            self._microphone.hold(True)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == TALK_KEY and not event.isAutoRepeat():
            self._microphone.hold(False)

    def changeEvent(self, event: QEvent) -> None:
        # The key's release goes to whichever window is in front by then.
        if event.type() == QEvent.Type.ActivationChange and not self.isActiveWindow():
            self._microphone.hold(False)
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._send(messages.Quit())

    def _lay_out(self) -> None:
        send = button("Send", "send", "Or press Enter")
        send.clicked.connect(self._say)
        skip = button("Skip reply", "skip", "Stop the reply or song that is playing")
        skip.clicked.connect(lambda: self._send(messages.Skip()))
        self._microphone.buttons.addWidget(skip)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 12, 12, 12)
        layout.setSpacing(8)
        layout.addWidget(self._status)
        layout.addWidget(self._notices)
        layout.addWidget(self._transcript, 1)
        layout.addWidget(self._microphone.hearing)
        layout.addLayout(row(self._entry, send, stretch=self._entry))
        layout.addWidget(self._microphone)
        self.setWindowTitle(TITLE)
        self.setStyleSheet(theme.STYLE)
        area = desktop.free_area()
        self.setGeometry(area.right() + 1 - WIDTH, area.top(), WIDTH, min(HEIGHT, area.height()))
        self._entry.setFocus()

    def _say(self) -> None:
        if text := self._entry.text().strip():
            self._send(messages.Say(text))
        self._entry.clear()


def run(link: Link, colours: Mapping[str, str]) -> None:
    application = desktop.start_application(QApplication, link)
    application.setStyle("Fusion")
    application.setCursorFlashTime(0)  # A blinking cursor is all that would wake an idle window.
    window = ControlWindow(colours, link.send)
    window.show()
    desktop.serve(application, link, window.observe)
