function cheapestDescent(root: TreeNode | null): number {
  if (root === null) return 0;
  return root.val + Math.min(cheapestDescent(root.left), cheapestDescent(root.right));
}
