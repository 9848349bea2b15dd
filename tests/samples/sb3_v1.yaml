version: 1
seed: 0
decisions: 4e6

rules:
  players: 4

ppo:
  n_envs: 2048
  n_steps: 8
  batch_size: 1024
  n_epochs: 2
  learning_rate: {start: 3e-3, end: 0}
  ent_coef: {start: 0.1, end: 0.01}
  gae_lambda: 0.7

opponents:
  bots: [heuristic]
  snapshots_from: 0.5
  snapshot_share: 0.5

evaluation:
  baselines: [heuristic]
  every: 2.5e5
