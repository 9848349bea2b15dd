# The widths and first tables of `reference`, for the margin, in batches large enough to fill a GPU.
# These settings are untried: docs/gpu.md says what has been run.
extends: reference.yaml
device: cuda
decisions: 3e8
checkpoint_every: 2e7
stages: []

ppo:
  hands: 65536
  minibatches: 48
  learning_rate: {start: 2.5e-3, end: 0}
  entropy: {start: 0.15, end: 0.01}
  outcome_weight: 0.85
  gae_lambda: 0.7
  weight_decay: 0.02

# Evaluation plays on the CPU, so it is kept rare.
evaluation:
  baselines: [heuristic]
  every: 3e7
  deals: 400
  final_deals: 2000
