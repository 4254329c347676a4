"""Fault drills: `make drills`. docs/storage.md says what they do, and what they found."""
