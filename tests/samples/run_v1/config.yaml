version: 1
seed: 0
decisions: 500
workers: 1
device: cpu
init: null
reward: margin
checkpoint_every: 1000000
rules:
  players: 4
mix: []
network:
  play_width: 4
  token_width: 4
  trunk_width: 4
  blocks: 1
  card_layers: 1
  critic_width: 4
ppo:
  hands: 32
  minibatches: 2
  epochs: 1
  learning_rate:
    start: 0.008
    end: 0.0
    hold: 0.0
  entropy:
    start: 0.03
    end: 0.007
    hold: 0.0
  bid_entropy: 2.0
  clip: 0.3
  gae_lambda: 0.6
  outcome_weight: 0.3
  weight_decay: 0.0
  max_gradient_norm: 1.0
  playouts: 6
opponents:
  bots: []
  bot_share: 0.0
  snapshot_share: 0.0
  snapshot_every: 1000000
  snapshots: 4
evaluation:
  baselines:
  - heuristic
  every: 500000
  deals: 2
  final_deals: 2
