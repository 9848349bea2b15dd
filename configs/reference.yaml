# One network for every table, from nothing: the recipe of `reference`. See checkpoints/README.md.
version: 1
seed: 0
decisions: 2.64e8
checkpoint_every: 1e6

rules:
  players: 4

# Weights are shares of the hands. Over four in five are for 3 to 7 players on 52 cards.
mix:
  - weight: 18
  - weight: 36
    vary:
      players: [3, 4, 5, 6, 7, 7]
      scoring: [eleven_times_bid, ten_plus_bid, ten_plus_bid, tricks_plus_ten]
  - &blob
    weight: 13
    rules: {players: 5, scoring: ten_plus_bid}
    vary:
      trumps: [[spades], [diamonds], [clubs], [none]]
  - &house_rules
    weight: 7
    vary:
      players: [3, 4, 5, 6, 7]
      scoring: &scorings [eleven_times_bid, ten_plus_bid, tricks_plus_ten, ten_times_bid]
      hook: [true, false]
      trumps: &trumps [[spades], [none], turn_up]
  - &long_hands
    weight: 7
    rules: {max_hand: 13}
    vary:
      players: [3, 4, 5, 6]
      scoring: *scorings
      hook: [true, true, false]
      trumps: [[spades], [hearts], [none], turn_up]
  - &two_players
    weight: 4
    rules: {players: 2}
    vary:
      max_hand: [7, 13]
      scoring: *scorings
      hook: [true, true, false]
      trumps: *trumps
  - weight: 5
    vary:
      players: [8, 10, 12, 14, 16, 16]
  - &large_tables
    weight: 5
    vary:
      players: [8, 9, 10, 11, 12, 13, 14, 15, 16]
      scoring: *scorings
      hook: [true, true, false]
      trumps: [[spades], [hearts], [none], turn_up]
  - &other_decks
    weight: 4
    vary:
      players: [3, 4, 5, 7]
      decks: [1, 2, 3]
      extra_suits: [[], [stars, moons], [stars, moons, crowns, towers]]
      highest_number: [10, 15, 20]
      scoring: [eleven_times_bid, tricks_plus_ten]
      trumps: [[spades], [hearts], [none]]
  - &large_decks
    weight: 1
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
  hands: 8192
  minibatches: 16
  learning_rate: {start: 1.8e-3, end: 0}
  entropy: {start: 0.1, end: 0.01}
  outcome_weight: 0.85
  gae_lambda: 0.7
  weight_decay: 0.02

stages:
  # Smaller batches, and less practice at large tables and flat scorings.
  - weight: 60
    ppo:
      hands: 4096
      minibatches: 12
      learning_rate: {start: 2.5e-3, end: 0}
      entropy: {start: 0.15, end: 0.02}
    mix:
      - weight: 24
      - weight: 35
        vary:
          players: [3, 4, 5, 6, 7]
          scoring: [eleven_times_bid, ten_plus_bid, tricks_plus_ten]
      - {<<: *blob, weight: 11}
      - {<<: *house_rules, weight: 8}
      - {<<: *long_hands, weight: 8}
      - {<<: *two_players, weight: 5}
      - {<<: *large_tables, weight: 4}
      - *other_decks
      - *large_decks
  - weight: 75
  # Any scoring, while the predictions of outcomes catch up with the policy.
  - weight: 3
    ppo:
      <<: &late {hands: 6144, minibatches: 12}
      learning_rate: 1.2e-3
      entropy: 0.05
    mix: &any_match
      - weight: 24
      - weight: 19
        vary:
          players: [3, 4, 5, 6, 7]
          scoring: [eleven_times_bid, eleven_times_bid, ten_plus_bid, tricks_plus_ten]
      - &traditional
        weight: 6
        rules: {preset: traditional}
        vary:
          players: [3, 4, 4, 4, 5, 7]
      - {<<: *blob, weight: 4}
      - &other_schedules
        weight: 6
        vary:
          players: [3, 4, 5, 6, 7]
          schedule: [down, up_down]
          scoring: *scorings
          hook: [true, false]
          trumps: *trumps
      - {<<: *long_hands, weight: 3}
      - {<<: *two_players, weight: 4}
      - {<<: *large_tables, weight: 6}
      - {<<: *other_decks, weight: 2}
      - {<<: *large_decks, weight: 0.5}
      - &any_scoring
        weight: 20
        random_scoring: true
        vary:
          players: [3, 4, 4, 4, 5, 6, 7]
          schedule: [up, down_up]
          hook: [true, true, false]
      - &any_scoring_anywhere
        weight: 5.5
        random_scoring: true
        rules: {max_hand: 12}
        vary:
          players: [2, 3, 4, 5, 8, 12]
          trumps: [[spades, hearts, none], turn_up_or_none]
  # And now to win.
  - weight: 48
    reward: win
    ppo:
      <<: *late
      learning_rate: {start: 1.2e-3, end: 0}
      entropy: {start: 0.05, end: 0.008}
    mix: *any_match
  # A gentle finish, with more practice at the smallest tables.
  - weight: 13
    reward: win
    ppo:
      hands: 8192
      minibatches: 10
      learning_rate: {start: 4.5e-4, end: 0}
      entropy: {start: 0.02, end: 0.006}
    mix:
      - weight: 20
      - weight: 16
        rules: {players: 2}
      - weight: 12
        rules: {players: 3}
      - weight: 9
        vary:
          players: [2, 2, 3]
          scoring: *scorings
      - weight: 15
        vary:
          players: [4, 5, 6, 7]
          scoring: *scorings
      - {<<: *traditional, weight: 3}
      - {<<: *other_schedules, weight: 3}
      - {<<: *long_hands, weight: 1}
      - {<<: *large_tables, weight: 4}
      - {<<: *other_decks, weight: 1}
      - {<<: *any_scoring, weight: 13}
      - {<<: *any_scoring_anywhere, weight: 3}
  # Long matches, where the standings count for less and every hand for more.
  - weight: 50
    reward: win
    ppo:
      <<: *late
      learning_rate: {start: 8e-4, end: 0}
      entropy: {start: 0.03, end: 0.006}
    mix:
      - weight: 19
      - {<<: *traditional, weight: 26}
      - weight: 7
        rules: {players: 2}
      - weight: 19
        vary:
          players: [2, 3, 3, 4, 5, 6, 7]
          scoring: *scorings
      - {<<: *blob, weight: 2}
      - {<<: *other_schedules, weight: 3}
      - {<<: *long_hands, weight: 1}
      - {<<: *large_tables, weight: 4}
      - {<<: *other_decks, weight: 1}
      - {<<: *any_scoring, weight: 15}
      - {<<: *any_scoring_anywhere, weight: 3}
  # Close finishes in large hands, where a missed bid's tricks still count.
  - weight: 15
    reward: win
    ppo:
      <<: *late
      learning_rate: {start: 5e-4, end: 0}
      entropy: {start: 0.02, end: 0.006}
    mix:
      - weight: 19
      - {<<: *traditional, weight: 12}
      - weight: 11
        rules: {scoring: tricks_plus_ten}
        vary:
          players: [3, 4, 4, 5]
          schedule: [[6, 7], [9, 10]]
      - weight: 7
        rules: {players: 2}
      - weight: 21
        vary:
          players: [2, 3, 3, 4, 5, 6, 7]
          scoring: *scorings
      - {<<: *blob, weight: 2}
      - {<<: *other_schedules, weight: 2}
      - {<<: *long_hands, weight: 1}
      - {<<: *large_tables, weight: 4}
      - {<<: *other_decks, weight: 1}
      - {<<: *any_scoring, weight: 17}
      - {<<: *any_scoring_anywhere, weight: 3}

evaluation:
  baselines: [heuristic]
  every: 5e6
  deals: 800
  final_deals: 2000
