"""Time an encoder against a plain transformers loop, on MCL-WiC's sentences in file order."""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import torch
from common import THREADS, record
from transformers import AutoModel, AutoTokenizer

import hanvec

BATCH = 32


def plain_loop(model: torch.nn.Module, tokenizer: object, texts: list[str]) -> list[tuple]:
    """Return each text's tokens' offsets and last states. It is not charged for pooling them."""
    found = []
    with torch.inference_mode():
        for start in range(0, len(texts), BATCH):
            options = {"padding": True, "return_tensors": "pt", "return_offsets_mapping": True}
            inputs = tokenizer(texts[start : start + BATCH], **options)
            offsets = inputs.pop("offset_mapping").numpy()
            found += zip(offsets, model(**inputs).last_hidden_state.numpy(), strict=True)
    return found


def main() -> None:
    """Run both, and compare every word's vector."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="such as dev.zh-zh.data")
    parser.add_argument("--model", default="google-bert/bert-base-chinese")
    parser.add_argument("--pairs", type=int, help="take only the first")
    parser.add_argument("--threads", type=int, default=THREADS)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    pairs = json.loads(arguments.data.read_bytes())[: arguments.pairs]
    texts = [pair[side] for pair in pairs for side in ("sentence1", "sentence2")]
    encoder = hanvec.load_encoder(arguments.model, device="cpu")
    model, tokenizer = (it.from_pretrained(arguments.model) for it in (AutoModel, AutoTokenizer))
    encoder.encode(texts[:2]), plain_loop(model, tokenizer, texts[:2])  # both page their weights in

    started = time.perf_counter()
    ours = encoder.encode(texts, quiet=True)
    halfway = time.perf_counter()
    plain = plain_loop(model, tokenizer, texts)
    seconds, plain_seconds = halfway - started, time.perf_counter() - halfway
    gaps = [
        abs(states[inside].mean(axis=0) - vector).max()
        for encoded, (offsets, states) in zip(ours, plain, strict=True)
        for (start, stop), vector in zip(encoded.spans, encoded.vectors, strict=True)
        if (inside := (offsets[:, 0] < stop) & (offsets[:, 1] > start)).any()
    ]
    counts = {"sentences": len(texts), "distinct": len(set(texts)), "threads": arguments.threads}
    times = {"seconds": round(seconds, 1), "plain_seconds": round(plain_seconds, 1)}
    ratio, gap = round(plain_seconds / seconds, 2), float(np.max(gaps))
    record("encoding", counts | times | {"ratio": ratio, "largest_difference": gap})


if __name__ == "__main__":
    main()
