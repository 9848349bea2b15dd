version: 1
seed: 0
decisions: 300
workers: 1
device: cpu
init: null
reward: win
checkpoint_every: 1000000
keep_every: 0
rules:
  max_hand: 3
mix:
- weight: 3.0
  rules: {}
  vary:
    players:
    - '3'
    - '4'
  random_scoring: false
- weight: 1.0
  rules: {}
  vary: {}
  random_scoring: true
network:
  play_width: 4
  token_width: 4
  trunk_width: 4
  blocks: 1
  card_layers: 1
  critic_width: 4
  stakes: true
  critic: deal
  centred: true
ppo:
  hands: 16
  minibatches: 2
  epochs: 1
  sample_share: 0.5
  optimizer: soap
  advantage: all_moves
  learning_rate:
    start: 0.008
    end: 0.0
    hold: 0.0
  entropy:
    start: 0.17
    end: 0.03
    hold: 0.0
  bid_entropy: 1.0
  clip: 0.2
  gae_lambda: 0.6
  outcome_weight: 0.7
  weight_decay: 0.0
  max_gradient_norm: 1.0
  playouts: 6
opponents:
  bots: []
  bot_share: 0.0
  snapshot_share: 0.25
  snapshot_every: 100
  snapshots: 1
evaluation:
  baselines:
  - heuristic
  every: 1000000
  deals: 2
  final_deals: 2
stages:
- weight: 1.0
  reward: margin
  mix: null
  ppo: {}
- weight: 3.0
  reward: null
  mix: null
  ppo:
    entropy: '0.02'
    clip: '0.2'
