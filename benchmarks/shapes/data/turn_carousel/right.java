class Solution {
    public void turn(int[] seats, int k) {
        k %= seats.length;
        reverse(seats, 0, k - 1);
        reverse(seats, k, seats.length - 1);
        reverse(seats, 0, seats.length - 1);
    }

    private void reverse(int[] seats, int from, int to) {
        for (; from < to; from++, to--) {
            int kept = seats[from];
            seats[from] = seats[to];
            seats[to] = kept;
        }
    }
}
