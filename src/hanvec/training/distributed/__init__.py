"""One model trained by several processes, each with a copy of the rows."""
