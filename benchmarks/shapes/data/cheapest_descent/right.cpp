class Solution {
public:
    int cheapestDescent(TreeNode* root) {
        int best = INT_MAX;
        queue<pair<TreeNode*, int>> waiting;
        waiting.push({root, root->val});
        while (!waiting.empty()) {
            auto [node, paid] = waiting.front();
            waiting.pop();
            if (!node->left && !node->right) best = min(best, paid);
            for (TreeNode* child : {node->left, node->right})
                if (child) waiting.push({child, paid + child->val});
        }
        return best;
    }
};
