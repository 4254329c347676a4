"""The aftercast command, a module per noun."""
