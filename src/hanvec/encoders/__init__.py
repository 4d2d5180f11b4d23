"""Networks that give a word a vector in its sentence."""

from hanvec.extras import require

require("encoders", "An encoder")
