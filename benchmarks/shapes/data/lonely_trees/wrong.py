H, W = map(int, input().split())
S = [input() for _ in range(H)]


def has_tree(i, j):
    return i < H and j < W and S[i][j] == "#"


lonely = 0
for i in range(H):
    for j in range(W):
        if has_tree(i, j) and not any(has_tree(i + a, j + b) for a, b in ((0, 1), (1, 0), (0, -1), (-1, 0))):
            lonely += 1
print(lonely)
