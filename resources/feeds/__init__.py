"""Price feeds: a plain client for each, and the fetching of what the store lacks."""
