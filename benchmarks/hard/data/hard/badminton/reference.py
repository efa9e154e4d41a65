def gamesWon(rallies):
    games, game = [0, 0], ""
    for winner in rallies:
        game += winner
        own = game.count(winner)
        if own == 30 or (own >= 21 and 2 * own - len(game) >= 2):
            games["ab".index(winner)] += 1
            game = ""
    return games
