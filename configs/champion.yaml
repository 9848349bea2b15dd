# The shipped champion: `reference`, trained on gently. checkpoints/README.md is the model card.
version: 1
seed: 0
init: builtin:reference
reward: win
decisions: 4.5e7
checkpoint_every: 1e6

rules:
  players: 4

# Weights are shares of the hands. The small ones keep up what `reference` learned.
mix:
  - weight: 36
  - weight: 6
    rules: {preset: traditional}
  - weight: 12
    rules: {players: 2}
  - weight: 22
    vary:
      players: [2, 3, 3, 4, 4, 5, 5, 6, 7]
      scoring: &scorings [eleven_times_bid, eleven_times_bid, ten_plus_bid, tricks_plus_ten, ten_times_bid]
  - weight: 2
    rules: {players: 5, scoring: ten_plus_bid}
    vary:
      trumps: [[spades], [diamonds], [clubs], [none]]
  - weight: 2.5
    vary:
      players: [3, 4, 5, 6, 7]
      schedule: [down, up_down]
      scoring: *scorings
      hook: [true, false]
      trumps: [[spades], [none], turn_up]
  - weight: 1
    rules: {max_hand: 13}
    vary:
      players: [2, 3, 4, 5, 6]
      scoring: *scorings
      trumps: [[spades], [hearts], [none], turn_up]
  - weight: 3
    vary:
      players: [8, 9, 10, 11, 12, 13, 14, 15, 16]
      scoring: *scorings
      trumps: [[spades], [hearts], [none], turn_up]
  - weight: 1
    vary:
      players: [3, 4, 5, 7]
      decks: [1, 2, 3]
      extra_suits: [[], [stars, moons], [stars, moons, crowns, towers]]
      highest_number: [10, 15, 20]
      scoring: [eleven_times_bid, tricks_plus_ten]
  - weight: 12
    random_scoring: true
    vary:
      players: [3, 4, 4, 5, 7]
      hook: [true, true, false]
  - weight: 2.5
    random_scoring: true
    rules: {max_hand: 12}
    vary:
      players: [2, 3, 4, 6, 8, 12]
      trumps: [[spades, hearts, none], turn_up_or_none]

network:
  least_chance: 0.04

ppo:
  hands: 3072
  minibatches: 4
  sample_share: 0.35
  playouts: 4
  learning_rate: {start: 4e-4, end: 0}
  entropy: {start: 0.025, end: 0.007}
  outcome_weight: 0.85
  gae_lambda: 0.7
  weight_decay: 0.02

evaluation:
  baselines: [reference]
  every: 5e6
  deals: 1500
  final_deals: 2000
