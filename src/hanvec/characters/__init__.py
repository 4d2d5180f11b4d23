"""What lies below a character: its strokes, components, radical and glyph."""
