"""The command line, ``python -m bmmc``. It needs the `book` extra."""

if __name__ == "__main__":
    from ._book.commands import main

    raise SystemExit(main())
