var ThumbnailCache = function (capacity) {
  this.capacity = capacity;
  this.entries = [];
};

ThumbnailCache.prototype.load = function (id) {
  const entry = this.entries.find((each) => each.id === id);
  if (!entry) return -1;
  this.store(id, entry.size);
  return entry.size;
};

ThumbnailCache.prototype.store = function (id, size) {
  this.entries = [{ id, size }, ...this.entries.filter((each) => each.id !== id)].slice(0, this.capacity);
};
