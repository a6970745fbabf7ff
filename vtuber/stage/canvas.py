"""An off-screen picture that keeps its pixels between frames, so that only what changed is drawn again."""

from PySide6.QtCore import QRect, QRectF, QSize
from PySide6.QtGui import QImage, QOpenGLContext
from PySide6.QtOpenGL import QOpenGLFramebufferObject, QOpenGLTexture, QOpenGLTextureBlitter

GL_BLEND = 0x0BE2
GL_SCISSOR_TEST = 0x0C11
GL_COLOR_BUFFER_BIT = 0x4000
GL_ONE = 1
GL_SRC_ALPHA = 0x0302
GL_ONE_MINUS_SRC_ALPHA = 0x0303


def texture_of(image: QImage) -> QOpenGLTexture:
    texture = QOpenGLTexture(image, QOpenGLTexture.MipMapGeneration.DontGenerateMipMaps)
    texture.setMinMagFilters(QOpenGLTexture.Filter.Nearest, QOpenGLTexture.Filter.Nearest)
    texture.setWrapMode(QOpenGLTexture.WrapMode.ClampToEdge)
    return texture


class Canvas:
    """A column is a range of x, over the whole height."""

    def __init__(self, size: QSize) -> None:
        self._gl = QOpenGLContext.currentContext().functions()
        self._pixels = QOpenGLFramebufferObject(size)
        self._whole = QRect(0, 0, size.width(), size.height())
        self._blitter = QOpenGLTextureBlitter()
        self._blitter.create()
        self.all_columns = range(size.width())
        self.draw_in(self.all_columns)
        self._gl.glClearColor(0, 0, 0, 0)
        self._gl.glClear(GL_COLOR_BUFFER_BIT)

    def draw_in(self, column: range) -> None:
        self._pixels.bind()
        self._gl.glViewport(column.start, 0, len(column), self._whole.height())

    def copy(self, source: "Canvas", column: range) -> None:
        area = QRect(column.start, 0, len(column), self._whole.height())
        QOpenGLFramebufferObject.blitFramebuffer(self._pixels, area, source._pixels, area)

    def overlay(self, texture: QOpenGLTexture, area: QRect, column: range) -> None:
        """Blends in the part of the texture at `area` (from the top left) that lies in the column."""
        gl = self._gl
        self.draw_in(self.all_columns)
        gl.glEnable(GL_SCISSOR_TEST)
        gl.glScissor(column.start, 0, len(column), self._whole.height())
        gl.glEnable(GL_BLEND)
        gl.glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA)
        self._blitter.bind()
        placement = QOpenGLTextureBlitter.targetTransform(QRectF(area), self._whole)
        self._blitter.blit(texture.textureId(), placement, QOpenGLTextureBlitter.Origin.OriginTopLeft)
        self._blitter.release()
        gl.glDisable(GL_BLEND)
        gl.glDisable(GL_SCISSOR_TEST)

    def copy_to_window(self) -> None:
        self._pixels.release()
        QOpenGLFramebufferObject.blitFramebuffer(None, self._pixels)  # type: ignore[call-overload]

    def image(self) -> QImage:
        return self._pixels.toImage()
