"""Tiny transformers with random weights, built here, and small pre-trained encoders."""

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

import hanvec

CHARACTERS = "小猫狗喜欢吃鱼在院子睡觉骨头跑步苹果手机很好我们的，。"
LONGEST = 24  # positions


def tiny_bert(folder, layers=3):
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *CHARACTERS, "play", "##ing", "[", "]"]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    transformers.BertTokenizer(vocabulary, model_max_length=LONGEST).save_pretrained(folder)
    config = transformers.BertConfig(
        vocab_size=len(tokens),
        hidden_size=16,
        num_hidden_layers=layers,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=LONGEST,
        initializer_range=0.3,
    )
    torch.manual_seed(0)
    transformers.BertForMaskedLM(config).save_pretrained(folder)
    return folder


def tiny_gpt(folder):
    """It reads bytes, and has one token that joins the end of 猫 to the start of 吃."""
    splitter = pre_tokenizers.ByteLevel(add_prefix_space=False)
    ((spelled, _),) = splitter.pre_tokenize_str("猫吃")
    tokens = [*sorted(splitter.alphabet()), spelled[2:4]]
    model = models.BPE({token: number for number, token in enumerate(tokens)}, [(*spelled[2:4],)])
    tokenizer = Tokenizer(model)
    tokenizer.pre_tokenizer, tokenizer.decoder = splitter, decoders.ByteLevel()
    fast = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, model_max_length=64)
    fast.save_pretrained(folder)
    config = transformers.GPT2Config(
        vocab_size=len(tokens),
        n_embd=16,
        n_layer=3,
        n_head=2,
        n_positions=64,
        bos_token_id=0,
        eos_token_id=0,
    )
    torch.manual_seed(0)
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    return folder


def pretrain(corpus, model, **options):
    defaults = {"dim": 32, "depth": 1, "epochs": 1, "threads": 1, "quiet": True, "device": "cpu"}
    return hanvec.pretrain(corpus, model=model, **defaults | options)
