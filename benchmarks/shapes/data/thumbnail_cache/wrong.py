class ThumbnailCache:
    def __init__(self, capacity: int):
        self.capacity = capacity
        self.sizes = OrderedDict()

    def load(self, id: int) -> int:
        if id not in self.sizes:
            return -1
        self.sizes.move_to_end(id)
        return self.sizes[id]

    def store(self, id: int, size: int) -> None:
        self.sizes[id] = size
        if len(self.sizes) > self.capacity:
            self.sizes.popitem(last=False)
