class Solution {
public:
    int commonestMark(vector<int>& marks) {
        vector<int> count(100);
        for (int mark : marks) count[mark]++;
        return max_element(count.begin(), count.end()) - count.begin();
    }
};
