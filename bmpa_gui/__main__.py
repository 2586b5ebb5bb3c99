"""`python -m bmpa_gui` is the `bmpa-gui` command."""

from bmpa_gui.main import main

if __name__ == "__main__":
    raise SystemExit(main())
