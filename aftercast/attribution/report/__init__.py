"""An attribution in words, charts and files."""
