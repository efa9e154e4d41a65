def is_search_tree(root) -> bool:
    def values(node):
        return [*values(node.left), node.val, *values(node.right)] if node else []

    return values(root) == sorted(set(values(root)))
