"""Texts to vectors, as a step in a scikit-learn pipeline."""

from collections.abc import Iterable
from typing import Any, Self

from hanvec.arrays import Floats, unit_length
from hanvec.extras import require
from hanvec.settings import StrPath
from hanvec.vectors import Vectors
from hanvec.vectors.texts import Text, Weighting
from hanvec.workflows.load import load

require("sklearn", "TextVectorizer")

from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_is_fitted  # noqa: E402


class TextVectorizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Embeds each text with `Vectors.embed`. A text with no known word gets zeros.

    Args:
        model: Vectors, or a path that `hanvec.load` takes. A native folder goes to other
            processes, and into a pickle, by its path.
        weighting: As for `Vectors.embed`.
        normalize: Scale each text's vector to length 1.
    """

    def __init__(
        self,
        model: Vectors | StrPath,
        *,
        weighting: Weighting = "mean",
        normalize: bool = False,
    ) -> None:
        self.model, self.weighting, self.normalize = model, weighting, normalize

    def fit(self, X: Iterable[Text], y: object = None) -> Self:  # noqa: N803
        """Open the model. Nothing is learned from the texts."""
        self.vectors_ = self.model if isinstance(self.model, Vectors) else load(self.model)
        self._n_features_out = self.vectors_.dim
        return self

    def transform(self, X: Iterable[Text]) -> Floats:  # noqa: N803
        """Return a row for each raw text or list of words."""
        check_is_fitted(self)
        rows = self.vectors_.embed(X, self.weighting, strict=False)
        return unit_length(rows) if self.normalize else rows

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
