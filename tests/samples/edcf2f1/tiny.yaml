decisions: 300
workers: 1
device: cpu
reward: win
rules: {max_hand: 3}
mix:
  - {weight: 3, vary: {players: [3, 4]}}
  - {weight: 1, random_scoring: true}
stages:
  - {weight: 1, reward: margin}
  - {weight: 3, ppo: {entropy: 0.02}}
network: {play_width: 4, token_width: 4, trunk_width: 4, critic_width: 4}
ppo: {hands: 16, minibatches: 2}
opponents: {snapshot_share: 0.25, snapshot_every: 100, snapshots: 1}
evaluation: {deals: 2, final_deals: 2}
