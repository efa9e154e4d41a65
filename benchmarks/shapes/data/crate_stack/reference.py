class CrateStack:
    def __init__(self):
        self.crates = []

    def push(self, weight: int) -> None:
        self.crates.append(weight)

    def pop(self) -> None:
        self.crates.pop()

    def lightest(self) -> int:
        return min(self.crates)
