vector<int> gamesWon(string rallies) {
    vector<int> games(2);
    int points[2] = {0, 0};
    for (char winner : rallies) {
        int side = winner - 'a';
        points[side]++;
        bool leads = points[side] >= 21 && points[side] - points[1 - side] >= 2;
        if (leads || points[side] == 30) {
            games[side]++;
            points[0] = points[1] = 0;
        }
    }
    return games;
}
