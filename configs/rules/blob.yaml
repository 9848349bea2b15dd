# Blob, as five players often play it: down to one card, a one-card hand for each dealer, and back
# up, with every fifth hand at no trumps.
version: 1
players: 5
scoring: ten_plus_bid
schedule: [7, 6, 5, 4, 3, 2, 1, 1, 1, 1, 1, 2, 3, 4, 5, 6, 7]
trumps: [spades, hearts, clubs, diamonds, none]
