"""Judging vectors by what can be learned on them: classes, senses and translation."""

from hanvec.extras import require

require("tasks", "A task")
