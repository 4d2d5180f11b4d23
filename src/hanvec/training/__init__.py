"""Objectives, the kernel, sampling and the schedule. Nothing here sees a string."""
