"""Training ELMo, GPT and BERT on the user's corpus."""

from hanvec.extras import require

require("encoders", "Pre-training")
