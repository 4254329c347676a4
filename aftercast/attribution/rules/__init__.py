"""The arithmetic of attribution. Nothing here reads a file, the store or the clock."""
