"""``python -m megamul`` is the ``megamul`` command."""

from megamul._cli import main

if __name__ == "__main__":
    main()
