"""Train a bot by PPO self-play: `python train/ppo.py --config configs/quick.yaml`."""

import sys

from kachuful_app.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
