from PySide6.QtWidgets import QApplication

from vtuber.stage.subtitle_card import SubtitleCard


def test_subtitles_wrap_chinese_and_lose_nothing():
    _ = QApplication.instance() or QApplication(["test", "-platform", "offscreen"])
    text = "🎉<b>今天晚上的月亮真好看，我们一起去灯塔那边散步吧。" * 4
    lines = SubtitleCard(1280, 720).wrap(text)
    assert len(lines) >= 2
    assert "".join(lines) == text
    assert not any(line.startswith(("，", "。")) for line in lines)
