class Solution:
    def bestAffordable(self, root: Optional[TreeNode], budget: int) -> int:
        if not root:
            return -1
        if root.val > budget:
            return self.bestAffordable(root.left, budget)
        if root.val == budget or not root.right:
            return root.val
        return self.bestAffordable(root.right, budget)
