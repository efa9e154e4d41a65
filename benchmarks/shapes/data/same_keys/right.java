class Solution {
    public List<List<String>> groupAlike(String[] words) {
        Map<Integer, List<String>> groups = new TreeMap<>();
        for (int i = words.length - 1; i >= 0; i--) {
            int mask = words[i].chars().map(c -> 1 << (c - 'a')).reduce(0, (a, b) -> a | b);
            groups.computeIfAbsent(mask, key -> new ArrayList<>()).add(words[i]);
        }
        return new ArrayList<>(groups.values());
    }
}
