function bestAffordable(root: TreeNode | null, budget: number): number {
  let best = -1;
  while (root !== null) {
    if (root.val <= budget) [best, root] = [root.val, root.right];
    else root = root.left;
  }
  return best;
}
