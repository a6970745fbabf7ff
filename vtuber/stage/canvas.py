"""An off-screen picture that keeps its pixels between frames, so that only what changed is drawn again."""

import ctypes
from typing import Any

from PySide6.QtCore import QRect, QRectF, QSize
from PySide6.QtGui import QImage, QOpenGLContext
from PySide6.QtOpenGL import QOpenGLFramebufferObject, QOpenGLTexture, QOpenGLTextureBlitter

GL_ONE = 1
GL_SRC_ALPHA = 0x0302
GL_ONE_MINUS_SRC_ALPHA = 0x0303
GL_BLEND = 0x0BE2
GL_TEXTURE_2D = 0x0DE1
GL_UNSIGNED_BYTE = 0x1401
GL_RGBA = 0x1908
GL_RENDERER = 0x1F01
GL_COLOR_BUFFER_BIT = 0x4000
GL_BGRA = 0x80E1
GL_FRAMEBUFFER_FLIP_Y_MESA = 0x8BBB
GL_FRAMEBUFFER = 0x8D40


def renderer_name() -> str:
    return str(QOpenGLContext.currentContext().functions().glGetString(GL_RENDERER))


def texture_of(image: QImage) -> QOpenGLTexture:
    texture = QOpenGLTexture(image, QOpenGLTexture.MipMapGeneration.DontGenerateMipMaps)
    texture.setMinMagFilters(QOpenGLTexture.Filter.Nearest, QOpenGLTexture.Filter.Nearest)
    texture.setWrapMode(QOpenGLTexture.WrapMode.ClampToEdge)
    return texture


class Canvas:
    """A column is a range of x, over the whole height."""

    def __init__(self, size: QSize) -> None:
        context = QOpenGLContext.currentContext()
        self._gl = context.functions()
        self._pixels = QOpenGLFramebufferObject(size)
        self._whole = QRect(0, 0, size.width(), size.height())
        self._blitter = QOpenGLTextureBlitter()
        self._blitter.create()
        self.all_columns = range(size.width())
        self.draw_in(self.all_columns)
        if "llvmpipe" in renderer_name() and context.hasExtension(b"GL_MESA_framebuffer_flip_y"):
            self._store_like_a_window(context)
        self._gl.glClearColor(0, 0, 0, 0)
        self._gl.glClear(GL_COLOR_BUFFER_BIT)

    def draw_in(self, column: range) -> None:
        self._pixels.bind()
        self._gl.glViewport(column.start, 0, len(column), self._whole.height())

    def copy(self, source: "Canvas", column: range) -> None:
        area = QRect(column.start, 0, len(column), self._whole.height())
        QOpenGLFramebufferObject.blitFramebuffer(self._pixels, area, source._pixels, area)

    def copy_to_window(self) -> None:
        """What is drawn after this goes to the window too."""
        self._pixels.release()
        QOpenGLFramebufferObject.blitFramebuffer(None, self._pixels)  # type: ignore[call-overload]

    def overlay(self, texture: QOpenGLTexture, area: QRect) -> None:
        """Blends the texture in at `area`, which is measured from the top left."""
        gl = self._gl
        gl.glViewport(0, 0, self._whole.width(), self._whole.height())
        gl.glEnable(GL_BLEND)
        gl.glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA)
        self._blitter.bind()
        placement = QOpenGLTextureBlitter.targetTransform(QRectF(area), self._whole)
        self._blitter.blit(texture.textureId(), placement, QOpenGLTextureBlitter.Origin.OriginTopLeft)
        self._blitter.release()
        gl.glDisable(GL_BLEND)

    def image(self) -> QImage:
        return self._pixels.toImage()

    def _store_like_a_window(self, context: QOpenGLContext) -> None:
        """As BGRA, top row first, llvmpipe copies it to the window in 0.2 ms instead of 3."""
        width, height = self._whole.width(), self._whole.height()
        self._gl.glBindTexture(GL_TEXTURE_2D, self._pixels.texture())
        blank: Any = bytes(4 * width * height)  # PySide's stub wrongly asks for an int.
        self._gl.glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, width, height, 0, GL_BGRA, GL_UNSIGNED_BYTE, blank)
        self._gl.glBindTexture(GL_TEXTURE_2D, 0)
        signature = ctypes.CFUNCTYPE(None, ctypes.c_uint, ctypes.c_uint, ctypes.c_int)
        set_parameter = signature(context.getProcAddress(b"glFramebufferParameteri"))
        set_parameter(GL_FRAMEBUFFER, GL_FRAMEBUFFER_FLIP_Y_MESA, 1)
