# A rules file of format 1 with every field. Every later release must read it: never edit it.
version: 1
preset: traditional
players: 5
schedule: [3, 2, 1, 1, 2, 3]
max_hand: 9
scoring:
  per_trick: 1
  made: 5
  per_bid: 2
  zero_bid: 7
  per_miss: 3
hook: off
trumps: [hearts, none, stars]
extra_suits: [stars]
highest_number: 11
decks: 2
rank_order: [A, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, J, Q, K]
target_score: 60
