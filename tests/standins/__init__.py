"""Loopback servers that stand in for outside services, so real clients can be tested."""
