"""Reading the prices and classes that an attribution needs from the store."""
