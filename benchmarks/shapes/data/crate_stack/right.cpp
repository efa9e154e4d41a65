class CrateStack {
    vector<int> least;

public:
    CrateStack() {}

    void push(int weight) { least.push_back(least.empty() ? weight : min(weight, least.back())); }

    void pop() { least.pop_back(); }

    int lightest() { return least.back(); }
};
