"""Bytes to text, and text to plain values, within limits. The settings and `intake` share it."""
