"""From files to tokens: open, decode, fold and segment."""
