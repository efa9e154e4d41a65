class CrateStack {
    private final Stack<Integer> crates = new Stack<>();
    private final Stack<Integer> least = new Stack<>();

    public CrateStack() {}

    public void push(int weight) {
        crates.push(weight);
        if (least.isEmpty() || weight <= least.peek()) least.push(weight);
    }

    public void pop() {
        if (crates.pop() == least.peek()) least.pop();
    }

    public int lightest() {
        return least.peek();
    }
}
