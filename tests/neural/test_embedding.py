"""Glyce as a layer."""

import pytest
import torch

import hanvec
from hanvec.errors import OptionError

WORDS = ["<pad>", "河", "树", "河树", "AI", "\U000323af", "A河"]


def test_a_word_is_its_row_and_the_maximum_of_its_glyphs():
    layer = hanvec.GlyceEmbedding(WORDS, 8, 64).eval()
    vectors = layer(torch.arange(7).expand(2, 7))
    assert vectors.shape == (2, 7, layer.embedding_dim) == (2, 7, 72)
    rows, glyphs = vectors[1].split([8, 64], dim=1)
    assert rows.equal(layer.embedding.weight)
    assert glyphs.any(dim=1).tolist() == [False, True, True, True, False, False, True]
    assert glyphs[3].equal(torch.maximum(glyphs[1], glyphs[2]))
    assert glyphs[6].equal(glyphs[1])
    assert layer(torch.tensor(2)).allclose(vectors[0, 2], atol=1e-6)
    assert layer.double()(torch.tensor(2)).allclose(vectors[0, 2].double(), atol=1e-5)


@pytest.mark.parametrize("ids", [[], [0, 4]])
def test_a_batch_with_no_glyph(ids):
    layer, ids = hanvec.GlyceEmbedding(WORDS, 0, 64), torch.tensor(ids, dtype=torch.long)
    assert layer(ids).equal(torch.zeros(len(ids), 64))
    assert layer.auxiliary_loss(ids) == 0


def test_a_users_network_tells_unseen_characters_by_their_glyphs(tmp_path):
    torch.manual_seed(0)
    words = list("江河湖海汁汗池汤沙泡波泥" + "村材松板林枝杨柳桃根桥梅" + "洋洗浪" + "棉棋植")
    labels, seen = torch.tensor([0] * 12 + [1] * 12 + [0] * 3 + [1] * 3), torch.arange(24)
    layer = hanvec.GlyceEmbedding(words, 0, 128)
    network = torch.nn.Sequential(layer, torch.nn.Linear(layer.embedding_dim, 2))
    optimizer, untrained = torch.optim.Adam(network.parameters(), 3e-3), layer.auxiliary_loss(seen)
    for _ in range(150):
        loss = torch.nn.functional.cross_entropy(network(seen), labels[seen])
        optimizer.zero_grad()
        (loss + 0.1 * layer.auxiliary_loss(seen)).backward()
        optimizer.step()
    assert layer.auxiliary_loss(seen) < untrained / 2
    assert (network.eval()(torch.arange(30)).argmax(dim=1) == labels).sum() >= 29

    torch.save(layer.state_dict(), tmp_path / "layer.pt")
    other = hanvec.GlyceEmbedding(words, 0, 128).eval()
    other.load_state_dict(torch.load(tmp_path / "layer.pt", weights_only=True))
    assert other(seen).equal(layer(seen))


def test_it_takes_trained_vectors_and_a_dict_of_ids(topical):
    words = {"火车": 1, "小猫": 0}
    embedding = topical.to_torch(words)
    layer = hanvec.GlyceEmbedding(words, embedding, 64)
    assert layer(torch.tensor([1]))[0, :16].tolist() == topical["火车"].tolist()
    assert not layer(torch.tensor([embedding.padding_idx])).any()


@pytest.mark.parametrize("arguments", [([],), (WORDS, 8, 100), (WORDS, torch.nn.Embedding(2, 8))])
def test_arguments_that_cannot_work(arguments):
    with pytest.raises(OptionError):
        hanvec.GlyceEmbedding(*arguments)
