class ThumbnailCache {
    private final LinkedHashMap<Integer, Integer> sizes;

    public ThumbnailCache(int capacity) {
        sizes = new LinkedHashMap<>(16, 0.75f, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<Integer, Integer> eldest) {
                return size() > capacity;
            }
        };
    }

    public int load(int id) {
        return sizes.getOrDefault(id, -1);
    }

    public void store(int id, int size) {
        sizes.put(id, size);
    }
}
