class Solution {
public:
    int commonestMark(const vector<int>& marks) {
        int count[101] = {};
        int best = 0;
        for (int mark : marks) {
            count[mark]++;
            if (count[mark] > count[best] || (count[mark] == count[best] && mark < best)) best = mark;
        }
        return best;
    }
};
