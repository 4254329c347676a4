"""Tests that stay valid under repeated looks."""
