"""Paints a subtitle: a panel of plain text under a tag with the speaker's name."""

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPen, QTextLayout, QTextOption

from vtuber.stage.subtitles import MAX_LINES, Subtitle

PANEL = QColor(13, 17, 38, 222)
INK = QColor("#fffaf2")
DARK_INK = QColor("#141830")


class SubtitleCard:
    def __init__(self, width: int, height: int) -> None:
        self._unit = unit = min(height / 24, width / 30)  # the height of the text
        self._font = _font(unit, QFont.Weight.Medium)
        self._name_font = _font(0.72 * unit, QFont.Weight.Bold)
        self._line_height = 1.3 * unit
        self._tag_height = 1.15 * unit
        self._text_top = self._tag_height + 0.15 * unit
        card_width = round(min(0.94 * width, 32 * unit))
        card_height = round(self._text_top + MAX_LINES * self._line_height + 0.5 * unit)
        # From the picture's top left.
        self.area = QRect(
            (width - card_width) // 2, round(height - card_height - 0.7 * unit), card_width, card_height
        )

    def wrap(self, text: str) -> list[str]:
        layout = QTextLayout(text, self._font)
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        units = text.encode("utf-16-le", "replace")  # Qt counts in these.
        lines = []
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(self.area.width() - 2 * self._unit)
            start, end = line.textStart(), line.textStart() + line.textLength()
            lines.append(units[2 * start : 2 * end].decode("utf-16-le", "replace").rstrip())
        layout.endLayout()
        return lines

    def paint(self, subtitle: Subtitle, colour: QColor) -> QImage:
        image = QImage(self.area.size(), QImage.Format.Format_RGBA8888_Premultiplied)
        image.fill(Qt.GlobalColor.transparent)
        unit = self._unit
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            edge = unit / 15
            painter.setPen(QPen(colour, edge))
            painter.setBrush(PANEL)
            panel = QRectF(image.rect()).adjusted(edge, self._tag_height / 2, -edge, -edge)
            painter.drawRoundedRect(panel, 0.6 * unit, 0.6 * unit)
            self._paint_name(painter, subtitle.speaker, colour)
            # Set from the left, so that words stay where they are as more arrive.
            painter.setFont(self._font)
            painter.setPen(INK)
            for number, line in enumerate(subtitle.lines):
                painter.drawText(QPointF(unit, self._text_top + unit + number * self._line_height), line)
        return image

    def _paint_name(self, painter: QPainter, name: str, colour: QColor) -> None:
        width = QFontMetricsF(self._name_font).horizontalAdvance(name) + 1.2 * self._unit
        tag = QRectF(self._unit, 0, width, self._tag_height)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRoundedRect(tag, tag.height() / 2, tag.height() / 2)
        painter.setFont(self._name_font)
        painter.setPen(DARK_INK if colour.lightnessF() > 0.45 else INK)
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, name)


def _font(pixels: float, weight: QFont.Weight) -> QFont:
    font = QFont()
    font.setPixelSize(round(pixels))
    font.setWeight(weight)
    return font
