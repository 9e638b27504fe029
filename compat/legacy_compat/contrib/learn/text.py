"""Text as padded arrays of ids. Saved vocabularies are pickles, so the classes keep their old attributes and paths."""

import collections
import pickle
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

_OLD_PACKAGE = "tensorflow.contrib.learn.python.learn.preprocessing"
_ACRONYM = r"[A-Z]{2,}(?![a-z])"
_START_OF_CAMEL_CASE = r"[A-Z][a-z]+(?=[A-Z])"
_WORD = r"[\w'-]+"
TOKENIZER_RE = re.compile("|".join([_ACRONYM, _START_OF_CAMEL_CASE, _WORD]))


def tokenizer(iterator: Iterable[str]) -> Iterator[list[str]]:
    return map(TOKENIZER_RE.findall, iterator)


def _padded(ids: Iterable[int], length: int, dtype: Any) -> np.ndarray:
    row = np.zeros(length, dtype)
    for place, value in zip(range(length), ids):
        row[place] = value
    return row


class CategoricalVocabulary:
    """Ids for categories. The unknown one has id 0."""

    def __init__(self, unknown_token: str = "<UNK>", support_reverse: bool = True) -> None:
        self._unknown_token, self._support_reverse = unknown_token, support_reverse
        self._freq: dict[Any, int] = collections.defaultdict(int)
        self._freeze = False
        self._number([])

    def _number(self, categories: Iterable[Any]) -> None:
        self._reverse_mapping = [self._unknown_token, *categories]
        self._mapping = {category: index for index, category in enumerate(self._reverse_mapping)}

    def __len__(self) -> int:
        return len(self._mapping)

    def freeze(self, freeze: bool = True) -> None:
        self._freeze = freeze

    def get(self, category: Any) -> int:
        """The category's id. A new one gets the next, or 0 once the vocabulary is frozen."""
        if category not in self._mapping and not self._freeze:
            self._mapping[category] = len(self._mapping)
            if self._support_reverse:
                self._reverse_mapping.append(category)
        return self._mapping.get(category, 0)

    def add(self, category: Any, count: int = 1) -> None:
        if self.get(category):
            self._freq[category] += count

    def trim(self, min_frequency: int, max_frequency: int = -1) -> None:
        """Keeps what is strictly between the two counts, and numbers it anew, the commonest first."""
        counts = sorted(self._freq.items(), key=lambda item: (-item[1], isinstance(item[0], str), item[0]))
        kept = {key: n for key, n in counts if n > min_frequency and not 0 < max_frequency <= n}
        self._freq = collections.defaultdict(int, kept)
        self._number(kept)

    def reverse(self, class_id: int) -> Any:
        if not self._support_reverse:
            raise ValueError("This vocabulary was made with support_reverse=False.")
        return self._reverse_mapping[class_id]


class VocabularyProcessor:
    """Turns documents into rows of `max_document_length` word ids."""

    def __init__(
        self, max_document_length: int, min_frequency: int = 0, vocabulary: Any = None, tokenizer_fn: Any = None
    ) -> None:
        self.max_document_length, self.min_frequency = max_document_length, min_frequency
        self.vocabulary_ = vocabulary or CategoricalVocabulary()
        self._tokenizer = tokenizer_fn or tokenizer

    def fit(self, raw_documents: Iterable[str], unused_y: Any = None) -> "VocabularyProcessor":
        for words in self._tokenizer(raw_documents):
            for word in words:
                self.vocabulary_.add(word)
        if self.min_frequency > 0:
            self.vocabulary_.trim(self.min_frequency)
        self.vocabulary_.freeze()
        return self

    def fit_transform(self, raw_documents: Iterable[str], unused_y: Any = None) -> Iterator[np.ndarray]:
        documents = list(raw_documents)
        return self.fit(documents).transform(documents)

    def transform(self, raw_documents: Iterable[str]) -> Iterator[np.ndarray]:
        for words in self._tokenizer(raw_documents):
            yield _padded(map(self.vocabulary_.get, words), self.max_document_length, np.int64)

    def reverse(self, documents: Iterable[Iterable[int]]) -> Iterator[str]:
        return (" ".join(map(self.vocabulary_.reverse, ids)) for ids in documents)

    def save(self, filename: str) -> None:
        content = pickle.dumps(self, protocol=3)
        with tf.io.gfile.GFile(filename, "wb") as file:
            file.write(content)

    @classmethod
    def restore(cls, filename: str) -> "VocabularyProcessor":
        """Loads what `save` wrote. The file is a pickle, so it must come from a source that you trust."""
        with tf.io.gfile.GFile(filename, "rb") as file:
            return pickle.loads(file.read())


class ByteProcessor:
    """Turns documents into rows of `max_document_length` UTF-8 bytes."""

    def __init__(self, max_document_length: int) -> None:
        self.max_document_length = max_document_length

    def fit(self, x: Any) -> None:
        """Bytes need no vocabulary."""

    def transform(self, x: Iterable[Any]) -> Iterator[np.ndarray]:
        return (_padded(tf.compat.as_bytes(document), self.max_document_length, np.uint8) for document in x)

    fit_transform = transform

    def reverse(self, x: Iterable[np.ndarray]) -> Iterator[str]:
        return (row.tobytes().rstrip(b"\0").decode("utf-8", "replace") for row in x)


CategoricalVocabulary.__module__ = f"{_OLD_PACKAGE}.categorical_vocabulary"
VocabularyProcessor.__module__ = ByteProcessor.__module__ = tokenizer.__module__ = f"{_OLD_PACKAGE}.text"
