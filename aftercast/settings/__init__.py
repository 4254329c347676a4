"""`aftercast.toml`: a module per section, and the reader that checks it."""
