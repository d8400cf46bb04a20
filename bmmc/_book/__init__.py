"""The machinery of the book: verdicts, generated pages, and batch runs of notebooks."""
