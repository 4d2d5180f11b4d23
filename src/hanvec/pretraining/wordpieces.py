"""A tokenizer like Chinese BERT's, with a vocabulary from the user's corpus."""

from collections import Counter
from typing import Any

import transformers
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

from hanvec.corpus import Vocabulary

SPECIAL = {it: f"[{it.upper()}]" for it in ("pad", "unk", "cls", "sep", "mask")}
_LETTER_SHARE = 0.1  # of a word's count goes to its letters, which spell the words left out


def make_tokenizer(vocabulary: Vocabulary, size: int, positions: int) -> Any:
    """Keep the commonest Han characters, other words and letters.

    The library's own trainer gives another vocabulary in each run.
    """
    normalizer = normalizers.Sequence(
        [normalizers.NFKC(), normalizers.BertNormalizer(lowercase=False)]
    )
    splitter, counts = pre_tokenizers.BertPreTokenizer(), Counter[str]()
    for word, count in zip(vocabulary.words, vocabulary.counts.tolist(), strict=True):
        for piece, _ in splitter.pre_tokenize_str(normalizer.normalize_str(word)):
            counts[piece] += count
    weights = Counter[str](counts)
    for piece, count in counts.items():
        for letter in (piece[0], *(f"##{it}" for it in piece[1:])) if piece[1:] else ():
            weights[letter] += max(int(_LETTER_SHARE * count), 1)
    kept = [piece for piece, weight in weights.most_common(size) if weight > 1]
    ids = {piece: number for number, piece in enumerate([*SPECIAL.values(), *kept])}

    tokenizer = Tokenizer(models.WordPiece(ids, unk_token=SPECIAL["unk"]))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, splitter
    ends = ((SPECIAL[it], ids[SPECIAL[it]]) for it in ("sep", "cls"))
    tokenizer.post_processor, tokenizer.decoder = (
        processors.BertProcessing(*ends),
        decoders.WordPiece(),
    )
    names = {f"{role}_token": it for role, it in SPECIAL.items()}
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, model_max_length=positions, **names
    )
