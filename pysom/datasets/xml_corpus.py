"""Generated XML corpora. They resemble catalogue exports and describe nothing real."""

import random
from collections.abc import Iterator
from pathlib import Path

from pysom.common.options import check_options, draw_seed, make_rng, number, whole
from pysom.common.types import PathLike, Seed

_ROOT = "item"
_CHILDREN = {
    _ROOT: ["title", "year", "credits", "subjects", "summary", "editions", "reviews", "links"],
    "credits": ["author", "editor", "translator", "publisher"],
    "author": ["name", "born", "country"],
    "editor": ["name", "country"],
    "subjects": ["genre", "keyword", "place", "period"],
    "summary": ["heading", "para", "quote"],
    "para": ["em", "ref", "note"],
    "editions": ["edition", "reprint"],
    "edition": ["format", "pages", "price", "language", "year"],
    "reviews": ["review", "award"],
    "review": ["name", "rating", "date", "para"],
    "links": ["url", "sequel", "related"],
}
_WORDS = ["amber", "brook", "cedar", "delta", "ember", "fjord", "grove", "heath", "inlet", "moss"]

_RULES = {
    "n_documents": whole(0),
    "n_classes": whole(1),
    "separation": number(0, 1),
    "start": whole(0),
}

# For each tag, its children in order: (tag, chance to appear, chance to repeat).
Style = dict[str, list[tuple[str, float, float]]]


def generate_xml(
    n_documents: int,
    *,
    n_classes: int = 6,
    separation: float = 0.0,
    random_state: Seed = None,
    start: int = 0,
) -> Iterator[tuple[str, str]]:
    """Yield (class, XML text) for generated documents, nearly all distinct.

    Every class uses the same tags, and differs in their order and frequency. ``separation``, from
    0 to 1, is the share of tags that a class has nearly always or nearly never. Documents are
    numbered from ``start``; one seed and number always give the same document.

    Examples
    --------
    >>> import pysom
    >>> [name for name, xml in pysom.datasets.generate_xml(3, n_classes=2, random_state=0)]
    ['style1', 'style2', 'style1']
    """
    check_options(_RULES, locals())
    seed = draw_seed(make_rng(random_state))
    rng = random.Random(seed)
    styles = [_make_style(rng) for _ in range(n_classes)]
    styles = [_sharpen(style, separation, rng) for style in styles]
    for at in range(start, start + n_documents):
        rng.seed((at + 1) << 32 | seed)
        yield f"style{at % n_classes + 1}", _element(_ROOT, styles[at % n_classes], rng, "\n")


def make_xml_corpus(
    folder: PathLike,
    n_documents: int = 600,
    *,
    n_classes: int = 6,
    separation: float = 0.0,
    random_state: Seed = None,
) -> Path:
    """Write the documents of :func:`generate_xml` into a sub-folder for each class."""
    documents = generate_xml(
        n_documents, n_classes=n_classes, separation=separation, random_state=random_state
    )
    for at, (name, text) in enumerate(documents):
        if at < n_classes:
            Path(folder, name).mkdir(parents=True, exist_ok=True)
        Path(folder, name, f"generated-{at:06}.xml").write_text(text + "\n", encoding="utf-8")
    return Path(folder)


def _make_style(rng: random.Random) -> Style:
    style = {}
    for parent, children in _CHILDREN.items():
        order = sorted(children, key=lambda tag: children.index(tag) + rng.gauss(0, 0.7))
        repeats = 0.0 if parent == _ROOT else 0.4
        style[parent] = [(tag, rng.uniform(0.4, 1), rng.uniform(0, repeats)) for tag in order]
    return style


def _sharpen(style: Style, separation: float, rng: random.Random) -> Style:
    def sharp(chance: float) -> float:
        return rng.choice([0.05, 0.98, 0.98]) if rng.random() < separation else chance

    return {
        parent: [(tag, sharp(appears), repeats) for tag, appears, repeats in children]
        for parent, children in style.items()
    }


def _element(tag: str, style: Style, rng: random.Random, indent: str) -> str:
    parts = []
    for child, appears, repeats in style.get(tag, ()):
        chance = appears
        while rng.random() < chance:
            parts.append(indent + "  " + _element(child, style, rng, indent + "  "))
            chance = repeats
    # Some disorder, so that no single pair of tags gives the class away.
    if len(parts) > 1 and rng.random() < 0.3:
        at = rng.randrange(len(parts) - 1)
        parts[at : at + 2] = parts[at + 1], parts[at]
    content = "".join(parts) + indent if parts else rng.choice(_WORDS)
    return f"<{tag}>{content}</{tag}>"
