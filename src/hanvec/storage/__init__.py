"""The native folder: arrays and JSON, written atomically and mapped into memory."""
