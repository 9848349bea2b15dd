"""Train a bot with Stable-Baselines3: `python train/sb3.py --config configs/sb3.yaml`."""

import sys

from kachuful_app.cli import main

if __name__ == "__main__":
    main(["sb3", *sys.argv[1:]])
