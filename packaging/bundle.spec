"""What PyInstaller puts into the bundle. build.py runs this file."""

import sys
from importlib import metadata, resources
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

NAME = "BMPA Studio"
ICON_SIZE = QSize(512, 512)


def draw_icon() -> str:
    """Save the app's icon as a PNG file, which PyInstaller can convert, and return its path."""
    reader = QImageReader(str(resources.files("bmpa_assets") / "icons" / "app.svg"))
    reader.setScaledSize(ICON_SIZE)
    path = str(Path(CONF["workpath"], "icon.png"))
    reader.read().save(path)
    return path


analysis = Analysis(
    [str(Path(CONF["specpath"], "launcher.py"))],
    # These are imported by name, where PyInstaller cannot see it.
    hiddenimports=[
        *collect_submodules("bmpa", filter=lambda name: not name.endswith((".river", ".sklearn"))),
        *collect_submodules("bmpa_gui"),
        "bmpa_assets",
        "matplotlib.backends.backend_pdf",
        "matplotlib.backends.backend_svg",
        "numba",
        "openpyxl",
        "ziafont.fonts",
        "ziamath.fonts",
    ],
    datas=[
        *collect_data_files("bmpa_assets", include_py_files=True),  # with the example plugin
        *collect_data_files("bmpa_gui", subdir="manual", excludes=["**/*.gif"]),
        *collect_data_files("latex2mathml"),
        *collect_data_files("ziafont"),
        *collect_data_files("ziamath"),
        *copy_metadata("bmpa-studio", recursive=True),  # our version, and everyone's licences
    ],
    # Only programs that import bmpa use the first three, and nothing uses the others.
    excludes=["sklearn", "river", "distributed", "pytest", "setuptools", "tkinter"],
    module_collection_mode={"bmpa": "pyz+py"},  # The Step page shows a learner's source.
    hooksconfig={"matplotlib": {"backends": "Agg"}},
)
modules = PYZ(analysis.pure)
icon = None if sys.platform == "linux" else draw_icon()  # a Linux executable holds no icon
shared = {"exclude_binaries": True, "icon": icon, "upx": False}
window = EXE(modules, analysis.scripts, name=NAME, console=False, **shared)
command = EXE(modules, analysis.scripts, name="bmpa", console=True, **shared)
folder = COLLECT(window, command, analysis.binaries, analysis.datas, name=NAME)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name=f"{NAME}.app",
        icon=icon,
        version=metadata.version("bmpa-studio"),
        # PyInstaller would take `bmpa` as a sign that the app has no window.
        info_plist={"LSBackgroundOnly": False, "NSHighResolutionCapable": True},
    )
