class Solution:
    def cheapestDescent(self, root: Optional[TreeNode]) -> int:
        children = [child for child in (root.left, root.right) if child]
        return root.val + min(map(self.cheapestDescent, children), default=0)
