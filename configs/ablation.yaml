# The base of the ablation in docs/sweeps.md: `quick`, in smaller updates to suit a short run.
version: 1
extends: builtin:quick

ppo:
  hands: 512
  minibatches: 8

evaluation:
  every: 3e4
  deals: 100
  final_deals: 500
