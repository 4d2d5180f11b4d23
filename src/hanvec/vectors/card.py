"""The model card: a folder's README, as the Hugging Face Hub shows it."""

import json
from textwrap import indent
from typing import Any

_CARD = """\
---
library_name: hanvec
pipeline_tag: feature-extraction
tags:
- word-embeddings
---

# Word vectors

{words:,} words in {dim} dimensions, {origin}. {unseen}

```python
import hanvec

vectors = hanvec.load("this folder, or its name on the Hub")
vectors.most_similar(vectors.words[0])
```

Word vectors carry the biases of their corpus, and their vocabulary shows its words. Before you
share them, say here what the corpus was, and under what terms they may be used.

## How they were made

{facts}
"""


_NETWORK_CARD = """\
---
library_name: hanvec
---

# {title}

Open this folder with `hanvec.{opener}`. A network carries the biases of its training text, and may
repeat it. Before you share it, say here what that text was, and under what terms it may be used.

## How it was made

{facts}
"""


def network_card(title: str, opener: str, history: dict[str, Any]) -> str:
    """Describe an encoder or a classifier."""
    facts = indent(json.dumps(history, indent=1), "    ")
    return _NETWORK_CARD.format(title=title, opener=opener, facts=facts)


def card_text(facts: dict[str, Any], *, composes: bool) -> str:
    """Describe a model, given its `info`. The facts go in a code block, so they stay text."""
    return _CARD.format(
        words=facts["words"],
        dim=facts["dim"],
        origin="trained by hanvec" if "training" in facts else "converted from another program's",
        unseen="Unseen words are composed from their parts."
        if composes
        else "Unseen words have no vector.",
        facts=indent(json.dumps(facts, indent=1), "    "),
    )
