"""A lane's model: regions in the plane, a gallery of stored images, or a projection."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from bmpa.types import Floats
from bmpa_gui.colours import class_colour
from bmpa_gui.playback.frames import Portrait
from bmpa_gui.playback.portrait import region_box
from bmpa_gui.playback.scene import Box
from bmpa_gui.playback.session import Session
from bmpa_gui.theme import faded, theme
from bmpa_gui.views import ink
from bmpa_gui.views.lane_chart import LanePicture
from bmpa_gui.views.plane import PlaneChart


class ModelChart(PlaneChart):
    painted = Signal(object, bool)  # on a drawing: a place, and whether it begins a stroke
    marks_passers_by = True

    def __init__(self, session: Session) -> None:
        super().__init__("The model")
        self.session = session
        self.picture: LanePicture | None = None
        self.portrait: Portrait | None = None
        self._last_dab: QPointF | None = None
        self.restyle()

    @property
    def is_canvas(self) -> bool:
        return self.picture is not None and self.picture.frame.scene.is_drawing

    def show_lane(self, picture: LanePicture) -> None:
        scene, lane = picture.frame.scene, picture.lane
        self.picture, self.portrait = picture, lane.portrait if lane else None
        portrait = self.portrait
        self.extent, self.equal_axes, self.backdrop = scene.box, scene.equal_axes, None
        self.cloud = (portrait and portrait.guesses) or picture.frame.cloud
        self.axis_titles = () if scene.is_plane and scene.is_made_up else scene.axis_titles
        if portrait and portrait.image is not None:
            covered = region_box(scene)
            if portrait.kind != "plane":
                covered = Box(0, 0, *portrait.image.shape[::-1])
                self.extent, self.equal_axes = (
                    covered.grown(1.05, 1.5 if portrait.kind == "templates" else 1.06),
                    True,
                )
                self.cloud, self.axis_titles = [], ()
            self.backdrop = ink.as_image(portrait.image[::-1]), covered
        self.message = ""
        if portrait and portrait.kind == "gallery" and not len(portrait.ids):
            self.message = "The images that it stores will appear here."
        shape = Qt.CursorShape.CrossCursor if self.is_canvas else Qt.CursorShape.ArrowCursor
        if self.viewport().cursor().shape() != shape:
            self.viewport().setCursor(shape)
        self.lay_out()
        self.redraw()

    def lay_out(self) -> None:
        super().lay_out()
        portrait = self.portrait
        if portrait and portrait.kind != "gallery":
            self.set_markers(portrait.places, portrait.labels, portrait.strengths)
            return
        self.set_markers(np.zeros((0, 2)), np.zeros(0, int), np.zeros(0))
        if portrait:
            self.places = portrait.places
            self.radii = np.full(len(portrait.ids), self._tile(np.zeros(2)).height() / 2)

    def paint_over(self, painter: QPainter) -> None:
        super().paint_over(painter)
        if self.portrait is None or self.picture is None or self.picture.lane is None:
            return
        portrait, lane, colours = self.portrait, self.picture.lane, theme.colours
        if portrait.kind == "gallery":
            self._paint_weight_bars(painter, portrait)
        self._mark(painter, portrait.newcomer, colours.text, 1.6)
        if portrait.removed_place is not None:
            at = self.to_pixel(*portrait.removed_place)
            if portrait.kind == "gallery":
                painter.fillRect(self._tile(portrait.removed_place), faded(colours.surface, 0.5))
            ink.cross(painter, at, theme.px(4), colours.text)
        self._mark_passer_by(painter, portrait, lane.step - 1)
        followed = lane.look.followed
        marked = self._mark(painter, followed, colours.accent, 3)
        if followed is not None and not marked and portrait.kind in ("plane", "projection"):
            scene = self.picture.frame.scene
            if followed < len(scene.stream):
                at = self.to_pixel(*scene.place(scene.stream.x[followed]))
                ink.ring(painter, at, theme.px(6), colours.accent, 1.5)
        if note := self._note(portrait, lane.stores, lane.support_size):
            ink.card(
                painter,
                QPointF(self.area.right() + 6, 2 + ink.line_height() * bool(self.axis_titles)),
                self.area,
                [(colours.muted, note)],
            )
        if self.pointer is not None and (index := self.marker_at(self.pointer)) is not None:
            name = lane.run.stream.classes[portrait.labels[index]]
            who = f"example {portrait.ids[index] + 1:,}, class {name}"
            weight = f"weight {portrait.weights[index]:.3g}"
            ink.card(
                painter, self.pointer, self.area, [(colours.text, who), (colours.muted, weight)]
            )

    def pressed(self, pixel: QPointF) -> None:
        if self.is_canvas:
            self._dab(pixel, first=True)
        elif self.portrait:
            index = self.marker_at(pixel)
            self.session.follow(None if index is None else int(self.portrait.ids[index]))

    def pointer_moved(self, buttons: Qt.MouseButton) -> None:
        painting = self.is_canvas and buttons & Qt.MouseButton.LeftButton
        if painting and self.pointer is not None and self._last_dab is not None:
            if (self.pointer - self._last_dab).manhattanLength() > self.area.height() / 40:
                self._dab(self.pointer, first=False)
        elif not painting:
            self._last_dab = None
        self.redraw()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event) if self.is_canvas else super().mouseDoubleClickEvent(event)

    def _dab(self, pixel: QPointF, first: bool) -> None:
        self._last_dab = pixel
        self.painted.emit(self.to_data(pixel), first)

    def _note(self, portrait: Portrait, stores: bool, size: int) -> str:
        if not stores:
            shown = {"templates": ": weights by class", "projection": ": its guesses"}
            return "No examples" + shown.get(portrait.kind, " stored")
        return f"heaviest {len(portrait.ids)} of {size:,}" if len(portrait.ids) < size else ""

    def _tile(self, centre: Floats) -> QRectF:
        shape = self.picture and self.picture.frame.scene.stream.dataset.image_shape
        height, width = shape or (1, 1)
        return self.to_box(centre[0] - width / 2, centre[1] - height / 2, width, height)

    def _mark(self, painter: QPainter, example: int | None, colour: str, width: float) -> bool:
        assert self.portrait
        found = np.flatnonzero(self.portrait.ids == example)
        for index in found:
            at = self.to_pixel(*self.places[index])
            gap = 0 if self.portrait.kind == "gallery" else 2 + width
            ink.ring(painter, at, float(self.radii[index]) + gap, colour, width)
        return bool(len(found))

    def _mark_passer_by(self, painter: QPainter, portrait: Portrait, example: int) -> None:
        """When stepping, the example that was just seen, if it was not stored."""
        assert self.picture
        scene, session = self.picture.frame.scene, self.session
        slow = not session.playing or session.speed <= 10
        unmarked = example not in (-1, len(scene.stream) - 1, portrait.newcomer, portrait.removed)
        if self.marks_passers_by and slow and unmarked and portrait.kind in ("plane", "projection"):
            at, label = (
                self.to_pixel(*scene.place(scene.stream.x[example])),
                scene.stream.y[example],
            )
            ink.ring(painter, at, theme.px(4), class_colour(label), 2)
            ink.card(painter, at, self.area, [(theme.colours.muted, "not stored")])

    def _paint_weight_bars(self, painter: QPainter, portrait: Portrait) -> None:
        if len(self.radii) and self.radii[0] > 7:
            shares = np.minimum(np.sqrt(portrait.strengths) / 2.5, 1) * 0.8
            size, corners = self._tile(np.zeros(2)).size(), self.to_pixels(*portrait.places.T)
            for (x, y), share, label in zip(corners.tolist(), shares, portrait.labels, strict=True):
                bar = QRectF(
                    x - size.width() * share / 2,
                    y + size.height() * 0.44,
                    size.width() * share,
                    1.5,
                )
                painter.fillRect(bar, faded(class_colour(label), 0.6))
