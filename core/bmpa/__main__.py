"""`python -m bmpa`, which runs the `bmpa` command."""

from bmpa.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
