"""The shape of the package's imports, beyond the layers that import-linter checks."""

import grimp
import networkx


def test_no_files_import_each_other_in_a_circle():
    """Imports inside functions count too, and so do those for type annotations."""
    imports = grimp.build_graph("azmat", cache_dir=None)
    graph = networkx.DiGraph(
        (module, imported)
        for module in imports.modules
        for imported in imports.find_modules_directly_imported_by(module)
    )
    assert graph.has_edge("azmat.trees.sentence", "azmat.trees.tree")
    groups = (group for group in networkx.strongly_connected_components(graph) if len(group) > 1)
    assert [networkx.find_cycle(graph.subgraph(group)) for group in groups] == []
