# The second stage of champion.yaml alone, from the weights of a run in runs/champion.
extends: champion.yaml
init: runs/champion
reward: margin
seed: 1
decisions: 7.5e7
stages: []
