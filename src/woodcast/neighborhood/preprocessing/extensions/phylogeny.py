"""Distances between species in a Newick tree."""

from pathlib import Path

import dendropy
import pandas as pd
from dendropy.utility.error import DataParseError

from woodcast.exceptions import InputError
from woodcast.io.text import normalize_name
from woodcast.messages import format_truncated_list


def read_phylogeny(path: str) -> dendropy.Tree:
    """Read one tree, whose tips have distinct labels and whose branches have lengths."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
        trees = dendropy.TreeList.get(data=text, schema="newick", suppress_leaf_node_taxa=True)
    except OSError as error:
        raise InputError(f"phylogeny: {path} cannot be read ({error.strerror}). Check the path.") from error
    except (DataParseError, UnicodeDecodeError) as error:
        raise InputError(
            f"{path} is not a Newick tree in UTF-8 ({error}). Save it as R's ape::write.tree does."
        ) from error
    if len(trees) != 1:
        raise InputError(f"{path} holds {len(trees)} trees. Keep one, such as the consensus.")
    tree = trees[0]
    labels = pd.Series([tip.label or "" for tip in tree.leaf_node_iter()])
    if len(invalid := labels[labels.map(normalize_name).duplicated() | (labels == "")].unique()):
        names = format_truncated_list(f"'{label}'" for label in invalid)
        raise InputError(
            f"{path}: these tip labels are repeated or empty: {names}. Give each species one tip."
        )
    if any(node.edge_length is None or node.edge_length < 0 for node in tree if node.parent_node):
        raise InputError(f"{path}: a branch has no length, or a negative one. Give every branch a length.")
    return tree


def compute_tip_distances(tree: dendropy.Tree, tip: dendropy.Node) -> dict[str, float]:
    """Return the length of the path from `tip` to each tip, by label, in time linear in the tree's size."""
    distances = {tip: 0.0}
    for node in tip.ancestor_iter(inclusive=True):
        if node.parent_node:
            distances[node.parent_node] = distances[node] + node.edge_length
    for node in tree.preorder_node_iter():
        if node not in distances:
            distances[node] = distances[node.parent_node] + node.edge_length
    return {node.label: distances[node] for node in tree.leaf_node_iter()}
