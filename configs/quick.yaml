# A good bot for the standard four-player game, within four minutes on two cores.
# Every field is described in docs/training.md.
version: 1
seed: 0
decisions: 5e6

rules:
  players: 4

# Small batches keep the run's memory down.
ppo:
  hands: 2048
  minibatches: 8

# A deal against reference takes about four times as long as one against heuristic, so deals are few.
evaluation:
  baselines: [heuristic, reference]
  every: 5e6
  early_points: 4
  deals: 60
  final_deals: 400
