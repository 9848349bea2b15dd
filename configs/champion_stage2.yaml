# The champion's second stage, which goes on from a finished run of champion.yaml.
version: 1
init: runs/champion
seed: 1
decisions: 7.5e7
checkpoint_every: 1e6

rules:
  players: 4

# The same tables, with more practice where the first stage leads by least: large tables, and the
# scorings that pay nearly as much for a low bid as for a high one.
mix:
  - weight: 18
  - weight: 36
    vary:
      players: [3, 4, 5, 6, 7, 7]
      scoring: [eleven_times_bid, ten_plus_bid, ten_plus_bid, tricks_plus_ten]
  - weight: 13
    rules: {players: 5, scoring: ten_plus_bid}
    vary:
      trumps: [[spades], [diamonds], [clubs], [none]]
  - weight: 7
    vary:
      players: [3, 4, 5, 6, 7]
      scoring: &scorings [eleven_times_bid, ten_plus_bid, tricks_plus_ten, ten_times_bid]
      hook: [true, false]
      trumps: &trumps [[spades], [none], turn_up]
  - weight: 7
    rules: {max_hand: 13}
    vary:
      players: [3, 4, 5, 6]
      scoring: *scorings
      hook: [true, true, false]
      trumps: [[spades], [hearts], [none], turn_up]
  - weight: 4
    rules: {players: 2}
    vary:
      max_hand: [7, 13]
      scoring: *scorings
      hook: [true, true, false]
      trumps: *trumps
  - weight: 5
    vary:
      players: [8, 10, 12, 14, 16, 16]
  - weight: 5
    vary:
      players: [8, 9, 10, 11, 12, 13, 14, 15, 16]
      scoring: *scorings
      hook: [true, true, false]
      trumps: [[spades], [hearts], [none], turn_up]
  - weight: 4
    vary:
      players: [3, 4, 5, 7]
      decks: [1, 2, 3]
      extra_suits: [[], [stars, moons], [stars, moons, crowns, towers]]
      highest_number: [10, 15, 20]
      scoring: [eleven_times_bid, tricks_plus_ten]
      trumps: [[spades], [hearts], [none]]
  - weight: 1
    rules: {decks: 2, max_hand: 5}
    vary:
      players: [8, 12, 16]
      extra_suits: [[], [stars, moons, crowns, towers]]
      scoring: [eleven_times_bid, ten_plus_bid]

ppo:
  hands: 8192
  minibatches: 16
  learning_rate: {start: 1.8e-3, end: 0}
  entropy: {start: 0.1, end: 0.01}
  outcome_weight: 0.85
  gae_lambda: 0.7
  weight_decay: 0.02

evaluation:
  baselines: [heuristic]
  every: 5e6
  deals: 800
  final_deals: 2000
