version: 1
seed: 0
decisions: 256
reward: margin
rules:
  preset: standard
  players: 4
  schedule: up
  max_hand: 7
  scoring: eleven_times_bid
  hook: true
  trumps: null
  extra_suits: []
  highest_number: 10
  decks: 1
  rank_order: null
  target_score: null
network:
  card_width: 48
  trunk_width: 96
ppo:
  n_envs: 32
  n_steps: 4
  batch_size: 128
  n_epochs: 2
  learning_rate:
    start: 0.003
    end: 0.0
    hold: 0.0
  ent_coef:
    start: 0.1
    end: 0.01
    hold: 0.0
  gae_lambda: 0.7
  clip_range: 0.2
  vf_coef: 0.5
  max_grad_norm: 1.0
opponents:
  bots:
  - heuristic
  snapshots_from: 0.5
  snapshot_share: 0.5
  snapshot_every: 500000
  snapshots: 2
evaluation:
  baselines:
  - heuristic
  every: 250000
  deals: 2
  final_deals: 2
