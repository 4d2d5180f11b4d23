"""Negative sampling on a GPU, in Triton. Its modules need the `gpu` extra."""
