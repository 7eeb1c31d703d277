"""Guards on public trees, against the branches that clang takes in them."""

import pytest

from tools import compare_guards, trees


@pytest.mark.parametrize("name", trees.TREES)
def test_real_trees(clang, name):
    tree = trees.TREES[name]
    if not tree.root.exists():
        pytest.skip(f"{name} is not there: python -m tools.trees")
    (_, informed), (_, bare) = compare_guards.compare_tree(tree, [22], "gfx90a;gfx1100", 1)
    assert (informed.wrong, bare.wrong) == ([], [])
    assert informed.decided > max(100, 9 * informed.unknown)
    # ggml includes hipblas.h, which may define any name while it is missing.
    assert bare.decided > 100
