"""The MCP server. A tool checks no rule and computes nothing: it calls the library, and pages.

A tool's docstring and annotations are what the client's model reads.
"""
