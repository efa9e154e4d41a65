class Solution {
    public double tankSide(double volume) {
        double low = 0, high = volume;
        for (int step = 0; step < 100; step++) {
            double middle = (low + high) / 2;
            if (middle * middle * middle < volume) low = middle;
            else high = middle;
        }
        return low;
    }
}
