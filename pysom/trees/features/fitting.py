"""Choosing the features that suit a corpus, on a sample of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pysom import _core
from pysom.common.threads import ordered_map
from pysom.common.types import Array, Sparse
from pysom.trees.features.counting import STRUCTURE_BLOCKS, Contents, Counts
from pysom.trees.features.evidence import variances, weigh_kernels
from pysom.trees.features.meaning import MEANING_BLOCKS, fit_meaning
from pysom.trees.features.space import PATTERN_BLOCKS, Block, FeatureSpace
from pysom.trees.features.text import choose_text_rule
from pysom.trees.forest.container import Forest
from pysom.trees.somsd.estimator import SOMSD
from pysom.trees.words.items import item_vectors
from pysom.trees.words.vectors import WordVectors

# Where the blocks' shares start, and stay if there are no targets. The plainer start higher.
FIRST_SHARES = {
    **{"labels": 0.5, "paths": 0.5, "siblings": 1.0, "shapes": 0.5, "top": 0.5, "mask": 0.5},
    **{"words": 3.0, "fragments": 2.0, "placed_words": 1.0, "deep_words": 1.0},
    **{"word_pairs": 1.0, "phrases": 1.0, "ends": 0.5},
    **{"vector": 2.0, "mean_vector": 3.0, "word_map": 1.0, "sentence": 10.0},
}
VECTOR_BLOCKS = ("sentence", *MEANING_BLOCKS)  # those of the option vectors
# In these, common features may count less, as in TF-IDF. Among patterns of structure that hurts.
TOPICAL_BLOCKS = ("words", "fragments", "placed_words")
PRESENCE_START = 0.3  # of a block that ignores repeats, relative to one that counts them
# A block pays if it makes up this much of the differences between items, and this fraction of its
# part in the work. Any other changes hardly a decision.
LEAST_INFLUENCE, LEAST_INFLUENCE_PER_WORK = 0.01, 0.2
# Of a block that the user asked for. Word vectors are smooth, and with few items would get more
# weight than they earn on new ones.
LEAST_SHARE, MOST_MEANING_SHARE = 0.02, 0.25

# Weighing costs the cube of the items. A few hundred are enough for a few dozen weights.
SAMPLE_ITEMS, LEAST_SAMPLE_ITEMS, SAMPLE_NODES = 480, 100, 150_000
ITEMS_PER_TARGET = 10  # of many classes the sample takes only some, so as to have several of each
MAP_SAMPLE_NODES = 250_000


@dataclass(frozen=True)
class FeatureOptions:
    som: SOMSD  # not fitted; fit_space fits it, if the mask is among the blocks
    epsilon: float = 2.0
    needs_mask: bool = False  # keep it even if it does not pay
    shares: Mapping[str, float] | None = None  # the only blocks, and their fixed shares
    vectors: WordVectors | None = None
    candidates: Sequence[str] | None = None  # the only blocks, to be weighed
    verbose: int = 0

    def first_shares(self) -> Mapping[str, float]:
        if self.shares is not None:
            return self.shares
        reads_sentences = self.vectors is not None and self.vectors.reads_sentences
        unwanted = MEANING_BLOCKS if reads_sentences else ("sentence",)
        names = self.candidates or [name for name in FIRST_SHARES if name not in unwanted]
        return {name: FIRST_SHARES[name] for name in names}

    def refuse_unused(self) -> None:
        if self.shares is None and self.candidates is None:
            return
        shares = self.first_shares()
        if self.needs_mask and not shares.get("mask"):
            raise ValueError('som and epsilon belong to the block "mask", which blocks leaves out.')
        if (self.vectors is not None) != any(map(shares.get, VECTOR_BLOCKS)):
            raise ValueError(f"vectors and one of the blocks {VECTOR_BLOCKS} need each other.")


def _distinct_nodes(forest: Forest) -> Array:
    return np.diff(forest.marked_core.arrays()["item_offsets"])


def _sample_by_nodes(forest: Forest, order: Array, nodes: int, least: int) -> Array:
    """The first of ``order`` that have about that many distinct nodes in all, sorted."""
    sizes = _distinct_nodes(forest)[order]
    return np.sort(order[: max(int(np.searchsorted(np.cumsum(sizes), nodes)), least)])


def fit_on_sample(som: SOMSD, forest: Forest, weights: Array, rng: np.random.Generator) -> SOMSD:
    """A map of a few thousand units gains nothing from more than MAP_SAMPLE_NODES nodes."""
    if forest.n_subtrees > MAP_SAMPLE_NODES // 4:
        order = rng.permutation(np.flatnonzero(weights))
        sample = _sample_by_nodes(forest, order, MAP_SAMPLE_NODES, 200)
        if len(sample) < len(order):
            forest, weights = forest[sample], weights[sample]
    return som.fit(forest, sample_weight=weights)


def fit_space(
    forest: Forest,
    targets: Sparse | None,
    options: FeatureOptions,
    rng: np.random.Generator,
    threads: int,
) -> tuple[FeatureSpace, Contents]:
    """The space, and the forest's contents in it, which keep what was counted on the way.

    The items should be distinct. ``targets`` has a row for each: numbers, or a 1 for each class.
    """
    rules = tuple(map(choose_text_rule, forest.trees()))
    contents, chosen = Contents(forest, rules), _sample(forest, targets, rng)
    sample = contents if len(chosen) == len(forest) else Contents(forest[chosen], rules)
    space = FeatureSpace(_candidates(sample, options), rules, epsilon=options.epsilon)
    names = [block.name for block in space.blocks]
    if "mask" in names:
        space = replace(space, som=options.som.fit(sample.trees[0].skeleton[0]))
    if options.vectors is not None and "sentence" in names:
        if not item_vectors(options.vectors, forest, threads, options.verbose).any():
            raise ValueError("vectors is given, but knows no text of X. Read X with text=True.")
        space = replace(space, sentences=options.vectors)
    if options.vectors is not None and any(name in MEANING_BLOCKS for name in names):
        meaning = fit_meaning(options.vectors, contents.trees[0], rng, threads)
        space = replace(space, meaning=meaning)
    counts = space.count(sample, threads)
    variants = [_variants(*pair) for pair in zip(space.blocks, counts, strict=True)]
    pays = np.array([each.matrix.nnz > 0 for each in counts])
    if not pays.any():
        raise ValueError(f"X has no feature in the blocks {names}; choose others.")
    power = 1.0
    if options.shares is None and targets is not None:
        variants, is_worth_it = _weighed(variants, counts, targets[chosen], threads)
        # Structure alone has few blocks, and none is costly enough to be worth dropping.
        if any(tree.has_text for tree in sample.trees):
            pays = is_worth_it
        # More items than the sample's can make use of weaker blocks, so the shares are evened out.
        power = max(0.5, (len(chosen) / len(forest)) ** (1 / 3))
    blended = [replace(block, share=block.share**power) for block in map(_blend, variants)]
    blocks = _kept(blended, pays, options)
    has_mask = any(block.name == "mask" for block in blocks)
    return replace(space, blocks=blocks, som=space.som if has_mask else None), contents


def _sample(forest: Forest, targets: Sparse | None, rng: np.random.Generator) -> Array:
    order = rng.permutation(len(forest))
    size = len(_sample_by_nodes(forest, order[:SAMPLE_ITEMS], SAMPLE_NODES, LEAST_SAMPLE_ITEMS))
    if targets is not None and size < len(order):
        # Rare classes get more than their share of places, or they might get none.
        chances = (targets != 0) @ (targets.getnnz(axis=0) + 1.0) ** -0.5
        chances = np.maximum(chances, len(order) ** -0.5)
        # A huge item says no more about the classes than another, and costs far more.
        chances /= np.maximum(1, _distinct_nodes(forest) / (SAMPLE_NODES / size))
        order = np.argsort(rng.exponential(size=len(order)) / chances)
        # Items of the classes that turn up first go first.
        met = targets[order].indices
        firsts = met[np.sort(np.unique(met, return_index=True)[1])]
        ranks = np.zeros(targets.shape[1])
        ranks[firsts] = np.maximum(np.arange(1, len(firsts) + 1), size // ITEMS_PER_TARGET)
        item_ranks = (targets != 0).multiply(ranks).max(axis=1).toarray().ravel()
        order = order[np.argsort(item_ranks[order], kind="stable")]
    return np.sort(order[:size])


def _candidates(contents: Contents, options: FeatureOptions) -> tuple[Block, ...]:
    blocks = [Block("mask")]
    for part, tree in enumerate(contents.trees):
        names = PATTERN_BLOCKS if tree.has_text else STRUCTURE_BLOCKS
        blocks += [Block(name, part=part) for name in names]
    for part in range(len(contents.forest.feature_vectors)):
        blocks.append(Block("vector", part=part, damping="linear"))
    if options.vectors is not None:
        blocks += [Block("mean_vector", damping="linear"), Block("word_map")]
        blocks.append(Block("sentence", damping="linear"))
    shares = options.first_shares()
    chosen = tuple(replace(b, share=shares[b.name]) for b in blocks if shares.get(b.name))
    if not chosen:
        raise ValueError(f"X has none of the blocks {list(shares)}. Was it read with its text?")
    return chosen


def _variants(block: Block, counts: Counts) -> list[Block]:
    """The ways to scale a block, which share its share."""
    if block.damping != "log":
        return [block]
    variants = [block, replace(block, repeats=0.0, share=PRESENCE_START * block.share)]
    if block.name in TOPICAL_BLOCKS:
        n_items, sizes = counts.matrix.shape[0], counts.n_items_with()
        common = np.flatnonzero(sizes > 1)
        common = common[np.argsort(counts.keys[common])]
        rarities = 1 + np.log((1 + n_items) / (1 + np.append(sizes[common], 1)))
        factors = (rarities[:-1] / rarities[-1]).astype(np.float32)
        variants.append(replace(block, common_keys=counts.keys[common], common_factors=factors))
    total = sum(variant.share for variant in variants)
    return [replace(each, share=block.share * each.share / total) for each in variants]


def _weighed(
    variants: list[list[Block]], counts: list[Counts], targets: Sparse, threads: int
) -> tuple[list[list[Block]], Array]:
    """The variants with the shares that the targets ask for, and whether each block pays."""
    work = np.array([each.matrix.nnz for each in counts])
    table = targets[:, np.unique(targets.indices)].toarray()
    table -= table.mean(axis=0)
    if not table.any():
        return variants, work > 0

    def grams_of(at: int) -> Array:
        scalings = [replace(variant, share=1.0).scaled(counts[at]) for variant in variants[at]]
        return _core.packed_grams(scalings).reshape(len(scalings), -1)

    grams = np.concatenate(list(ordered_map(grams_of, range(len(counts)), threads)))
    start = np.array([variant.share for each in variants for variant in each])
    weights = weigh_kernels(grams, start, table / np.abs(table).max())
    owners = np.repeat(range(len(variants)), list(map(len, variants)))
    influence = np.bincount(owners, weights * variances(grams, len(table)))
    bar = np.maximum(LEAST_INFLUENCE, LEAST_INFLUENCE_PER_WORK * work / work.sum())
    pays = (influence >= bar * influence.sum()) | (influence == influence.max())
    shares = iter(weights.tolist())
    return [[replace(variant, share=next(shares)) for variant in each] for each in variants], pays


def _blend(variants: Sequence[Block]) -> Block:
    """One block that stands for their sum, at the cost of one."""
    shares = np.array([variant.share for variant in variants]) + 1e-12
    last = variants[-1]
    return replace(
        last,
        share=float(shares.sum()),
        repeats=float(np.average([variant.repeats for variant in variants], weights=shares)),
        common_factors=last.common_factors ** float(shares[-1] / shares.sum()),
    )


def _kept(blocks: list[Block], pays: Array, options: FeatureOptions) -> tuple[Block, ...]:
    """Those that are worth counting or were asked for, with shares that sum to 1."""
    if options.shares is None:
        asked_for = {*VECTOR_BLOCKS, "mask"} if options.needs_mask else {*VECTOR_BLOCKS}
        kept = []
        for block, does_pay in zip(blocks, pays, strict=True):
            if block.name in asked_for:
                kept.append(replace(block, share=max(block.share, LEAST_SHARE)))
            elif does_pay:
                kept.append(block)
        blocks = _with_meaning_limited(kept)
    total = sum(block.share for block in blocks)
    return tuple(replace(block, share=block.share / total) for block in blocks)


def _with_meaning_limited(blocks: list[Block]) -> list[Block]:
    meaning = sum(block.share for block in blocks if block.name in MEANING_BLOCKS)
    others = sum(block.share for block in blocks if block.name not in MEANING_BLOCKS)
    most = others * MOST_MEANING_SHARE / (1 - MOST_MEANING_SHARE)
    if not 0 < most < meaning:
        return blocks
    return [
        replace(block, share=block.share * most / meaning)
        if block.name in MEANING_BLOCKS
        else block
        for block in blocks
    ]
