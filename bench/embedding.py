"""Running a sentence model, beside its own library. That needs sentence-transformers.

Both are timed in CPU time on one thread.
"""

import importlib.util
import time

import numpy as np

from bench import corpora
from bench.measure import duration, one_thread, ratio, row, table
from bench.smoothed import MODEL
from pysom.trees.words.vectors import open_vectors


def _cpu_timed(embed, texts):
    embed(["A first call, which loads the model."])
    start = time.process_time()
    vectors = embed(texts)
    return time.process_time() - start, vectors


def run():
    if importlib.util.find_spec("sentence_transformers") is None:
        print("\nInstall sentence-transformers to run the section embedding.")
        return
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(1)
    peer, ours = SentenceTransformer(MODEL, device="cpu"), open_vectors(MODEL)
    questions, news = (
        list(dict.fromkeys(corpora.load(name)[2].texts())) for name in ("banking77", "reuters-r8")
    )
    # The peer would cut off a longer text, of which pysom reads all.
    lengths = map(len, peer.tokenizer(news)["input_ids"])
    pages = [text for text, n in zip(news, lengths, strict=True) if 128 < n <= peer.max_seq_length]
    header = "sentence-transformers", "pysom", "Speed-up", "Mean cosine", "Least"
    table(f"Embedding with {MODEL}, in CPU time on one thread", "Texts", *header)
    for kind, texts in {"questions": questions[:2000], "news pages": pages[:150]}.items():
        with one_thread():
            slow, theirs = _cpu_timed(peer.encode, texts)
            quick, own = _cpu_timed(ours.embed_texts, texts)
        cosines = np.einsum("ij,ij->i", theirs, own)
        cells = duration(slow), duration(quick), ratio(slow, quick)
        row(f"{len(texts):,} {kind}", *cells, f"{cosines.mean():.4f}", f"{cosines.min():.4f}")
