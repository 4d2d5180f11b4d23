"""Other programs' vector files, to and from `Vectors`."""
