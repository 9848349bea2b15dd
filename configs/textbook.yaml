# Plain PPO on our policy network, to measure the method against. The numbers are the paper's for
# Atari, but for its general clip of 0.2. Nothing is discounted, since a hand is short.
version: 1
extends: builtin:quick

network:
  critic: view
  centred: false

ppo:
  optimizer: adam
  advantage: standardised_gae
  hands: 96 # about 1,000 decisions
  minibatches: 4
  epochs: 3
  sample_share: 1
  learning_rate: {start: 2.5e-4, end: 0}
  entropy: 0.01
  clip: 0.2
  gae_lambda: 0.95
  max_gradient_norm: 0.5
