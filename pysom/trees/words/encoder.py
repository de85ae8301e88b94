"""A sentence-embedding model that pysom runs itself, on whole texts or on single words."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from pysom.common.errors import DataError
from pysom.common.extras import import_extra
from pysom.common.threads import ordered_map
from pysom.common.types import Array
from pysom.trees.words.memory import Memory
from pysom.trees.words.model_files import BERT_FILE, POOLINGS, ModelFiles, cannot_run, read_usage
from pysom.trees.words.networks import Network, load_bert, load_onnx

PIECE_TOKENS = 512  # at most, since attention costs their square
WORD_TOKENS = 32  # no word is longer, and this bounds the cost of a URL or a hash
_TOKENS_AT_ONCE = 192  # enough for fast matrix products, and still within the processor's cache


class _Piece(NamedTuple):
    tokens: list[int]
    weight: int  # its part in its text's vector
    is_last: bool


class Encoder:
    """A vector does not depend on the threads, or on what else is embedded with it."""

    def __init__(self, files: ModelFiles) -> None:
        self._files, self.checksum = files, files.checksum()
        try:
            self._usage = read_usage(files)
            self._tokenizer = _load_tokenizer(files)
            # What the tokenizer puts around a text, such as [CLS] and [SEP].
            whole, inner = self._tokenizer.encode("a").ids, self._tokens("a")
            start = next(at for at in range(len(whole)) if whole[at : at + len(inner)] == inner)
            self._before = whole[:start] + self._tokens(self._usage.prompt)
            self._after = whole[start + len(inner) :]
            self.size: int = len(self._pooled(self._quick_network([whole])[0]))
        except (DataError, ImportError):
            raise
        except Exception as error:  # these libraries raise plain Exception
            raise cannot_run(files.folder, f"loading it failed ({error})") from error
        # Each is by the longest piece.
        self._words: dict[int, Memory] = defaultdict(partial(Memory, self.size))
        self._texts: dict[int, Memory] = defaultdict(partial(Memory, self.size))

    def embed(self, words: Sequence[str], longest: int, threads: int) -> Array:
        """In full precision, since a word's place on a map of words can turn on a small change."""
        embed = partial(self._embed, self._exact_network, longest, threads, most_pieces=1)
        return self._words[longest].recall(words, embed)

    def embed_texts(self, texts: Sequence[str], longest: int, threads: int, verbose: int) -> Array:
        """A text that is too long for the model is the mean of its pieces, weighted by length."""
        longest = min(longest, self._usage.most_tokens or longest)
        embed = partial(self._embed, self._quick_network, longest, threads)
        return self._texts[longest].recall(texts, embed, verbose)

    @cached_property
    def _quick_network(self) -> Network:
        is_bert = self._files.weights == BERT_FILE
        return load_bert(self._files, quantized=True) if is_bert else load_onnx(self._files)

    @cached_property
    def _exact_network(self) -> Network:
        is_bert = self._files.weights == BERT_FILE
        return load_bert(self._files, quantized=False) if is_bert else self._quick_network

    def _embed(
        self,
        network: Network,
        most_tokens: int,
        threads: int,
        texts: list[str],
        most_pieces: int | None = None,
    ) -> Iterator[Array]:
        def run(batch: list[_Piece]) -> Iterable[tuple[_Piece, Array]]:
            return zip(batch, network([piece.tokens for piece in batch]), strict=True)

        pieces = (piece for text in texts for piece in self._pieces(text, most_tokens, most_pieces))
        total = np.zeros(self.size)
        for results in ordered_map(run, _batches(pieces), threads):
            for piece, states in results:
                vector = self._pooled(states)
                total += vector * (piece.weight / (np.linalg.norm(vector) or 1))
                if piece.is_last:
                    yield total
                    total = np.zeros(self.size)

    def _pieces(self, text: str, most_tokens: int, most_pieces: int | None) -> Iterator[_Piece]:
        tokens = self._tokens(text)
        # Texts in a script that the model lacks would otherwise all be alike.
        if not self._tokenizer.decode(tokens, skip_special_tokens=True).strip():
            yield _Piece(self._before + tokens[:1] + self._after or [0], 0, True)
            return
        room = max(1, most_tokens - len(self._before) - len(self._after))
        starts = range(0, len(tokens), room)[:most_pieces]
        for start in starts:
            own = tokens[start : start + room]
            yield _Piece(self._before + own + self._after, len(own), start == starts[-1])

    def _tokens(self, text: str) -> list[int]:
        text = text.lower() if self._usage.lowers_case else text
        tokens: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return tokens

    def _pooled(self, states: Array) -> Array:
        return POOLINGS[self._usage.pooling](states)[: self._usage.size]


def _batches(pieces: Iterable[_Piece]) -> Iterator[list[_Piece]]:
    batch, n_tokens = [], 0
    for piece in pieces:
        batch.append(piece)
        n_tokens += len(piece.tokens)
        if n_tokens >= _TOKENS_AT_ONCE:
            yield batch
            batch, n_tokens = [], 0
    if batch:
        yield batch


def _load_tokenizer(files: ModelFiles) -> Any:
    description, settings = files.read("tokenizer.json"), files.read("tokenizer_config.json")
    normalizer = description.get("normalizer") or {}
    # Where the two files disagree, the model's own library follows the second.
    if normalizer.get("type") == "BertNormalizer" and "do_lower_case" in settings:
        normalizer["lowercase"] = settings["do_lower_case"]
    description |= {"padding": None, "truncation": None}
    tokenizers = import_extra("vectors", "tokenizers")
    tokenizer = tokenizers.Tokenizer.from_str(json.dumps(description))
    # sentence-transformers holds the library below version 1, which needs no compiling.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
