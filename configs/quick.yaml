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

evaluation:
  baselines: [heuristic]
  every: 5e5
