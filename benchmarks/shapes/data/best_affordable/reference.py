class Solution:
    def bestAffordable(self, root: Optional[TreeNode], budget: int) -> int:
        best, waiting = -1, [root]
        while waiting:
            if node := waiting.pop():
                if node.val <= budget:
                    best = max(best, node.val)
                waiting += [node.left, node.right]
        return best
