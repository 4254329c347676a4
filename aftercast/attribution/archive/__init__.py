"""Views, chains and the audit log, as files in Parallax's layout."""
