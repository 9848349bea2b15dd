# One network for every table, from nothing. champion_stage2.yaml goes on from this run, and
# checkpoints/README.md is the model card.
version: 1
seed: 0
decisions: 6e7
checkpoint_every: 1e6

rules:
  players: 4

# Weights are shares of the hands. Over four in five are for 3 to 7 players on 52 cards.
mix:
  - weight: 24
  - weight: 35
    vary:
      players: [3, 4, 5, 6, 7]
      scoring: [eleven_times_bid, ten_plus_bid, tricks_plus_ten]
  - weight: 11
    rules: {players: 5, scoring: ten_plus_bid}
    vary:
      trumps: [[spades], [diamonds], [clubs], [none]]
  - weight: 8
    vary:
      players: [3, 4, 5, 6, 7]
      scoring: &scorings [eleven_times_bid, ten_plus_bid, tricks_plus_ten, ten_times_bid]
      hook: [true, false]
      trumps: &trumps [[spades], [none], turn_up]
  - weight: 8
    rules: {max_hand: 13}
    vary:
      players: [3, 4, 5, 6]
      scoring: *scorings
      hook: [true, true, false]
      trumps: [[spades], [hearts], [none], turn_up]
  - weight: 5
    rules: {players: 2}
    vary:
      max_hand: [7, 13]
      scoring: *scorings
      hook: [true, true, false]
      trumps: *trumps
  - weight: 4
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

network:
  play_width: 24
  token_width: 96
  trunk_width: 192
  blocks: 2
  critic_width: 64

ppo:
  hands: 4096
  minibatches: 12
  learning_rate: {start: 2.5e-3, end: 0}
  entropy: {start: 0.15, end: 0.02}
  outcome_weight: 0.85
  gae_lambda: 0.7
  weight_decay: 0.02

evaluation:
  baselines: [heuristic]
  every: 2.5e6
  deals: 800
  final_deals: 2000
