"""Models of format 1, whose networks hold their supertagger and read their chart."""

from dataclasses import asdict, fields
from typing import Any

import numpy as np

from ccg.base.arrayfile import Arrays
from srl.forest.settings import Architecture, Decoding


def from_format_1(meta: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], Arrays]:
    """The same model in format 2."""
    meta, arrays = dict(meta), dict(arrays)
    old = meta.pop("settings")

    def part(kind: Any, **more: Any) -> dict[str, Any]:
        return asdict(kind(**{f.name: old[f.name] for f in fields(kind) if f.name in old} | more))

    rows = old["sparse_rows"] if old["sparse"] else 0
    meta["architecture"] = part(Architecture, forest_features=old["forest"], sparse_rows=rows)
    meta["decoding"] = part(Decoding)
    seen = sorted({sense for senses in meta["senses"]["by_lemma"].values() for sense in senses})
    numbers = sorted(
        {"." + (sense.rpartition(".")[2] if "." in sense[1:-1] else "") for sense in seen}
    )
    auxiliaries = [sense for sense, roles in meta["senses"]["roles"].items() if not roles]
    names = ["commonest", "phrasal", *seen, *numbers]
    meta["senses"] = meta["senses"] | {"rows": names, "auxiliaries": auxiliaries}
    meta["syntax"] = {name: meta.pop(name) for name in ("seed", "grammar", "kinds", "lexicon")} | {
        "chart": {name: old[name] for name in ("beam", "lattice_width", "budget")},
        "bilinear": old["bilinear"],
        "readers": old["members"] if old["forest"] else 0,
    }
    for name in [name for name in arrays if name.startswith("rules/")]:
        arrays["syntax/" + name] = arrays.pop(name)
    for k in range(old["members"]):
        arrays[f"syntax/{k}/link.distance"] = arrays.pop(f"{k}/link.distance")
        for name in {f"{k}/width", f"{k}/sparse.width"} & arrays.keys():
            arrays[name] = arrays[name][:, None]
        for suffix in ("", ".bias"):
            # Its columns are predicate (2), supertags, brackets and links (2 × bilinear each).
            whole, pair = arrays.pop(f"{k}/syntax{suffix}"), 2 * old["bilinear"]
            own = whole[..., :2], whole[..., -2 * pair : -pair]
            arrays[f"{k}/words{suffix}"] = np.concatenate(own, -1)
            arrays[f"syntax/{k}/syntax{suffix}"] = whole[..., 2:].copy()
    return meta, arrays
