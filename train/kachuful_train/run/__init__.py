"""What any trainer's run is made of: its loop, folder, checkpoints, logs and memory limit."""

from kachuful_train.run.axis import scale_decisions
from kachuful_train.run.checkpoint import (
    CHECKPOINT_NAME,
    SB3_CHECKPOINT_NAME,
    Checkpoint,
    Progress,
    kept_name,
)
from kachuful_train.run.digest import DIGEST_NAME, Digest, bot_answers, weight_answers
from kachuful_train.run.folder import (
    BOT_NAME,
    CONFIG_NAME,
    RUN_VERSION,
    START_NAME,
    claimed,
    config_to_resume,
    default_folder,
    describe_run,
    holds_run,
    last_checkpoint,
    require_run,
    require_same_config,
)
from kachuful_train.run.logger import progress_console
from kachuful_train.run.loop import SHORT_RUN, Learner, OnMetrics, StopTraining, learn, try_bots
from kachuful_train.run.measuring import require_small_game, tree_of
from kachuful_train.run.memory import explaining_memory, require_memory
from kachuful_train.run.result import (
    RESULT_SEED,
    Curve,
    Result,
    StoredResult,
    read_result,
    starting_bot,
    withdraw_result,
    write_result,
)
from kachuful_train.run.start import Start, start_of

__all__ = [
    "BOT_NAME",
    "CHECKPOINT_NAME",
    "CONFIG_NAME",
    "DIGEST_NAME",
    "RESULT_SEED",
    "RUN_VERSION",
    "SB3_CHECKPOINT_NAME",
    "SHORT_RUN",
    "START_NAME",
    "Checkpoint",
    "Curve",
    "Digest",
    "Learner",
    "OnMetrics",
    "Progress",
    "Result",
    "Start",
    "StopTraining",
    "StoredResult",
    "bot_answers",
    "claimed",
    "config_to_resume",
    "default_folder",
    "describe_run",
    "explaining_memory",
    "holds_run",
    "kept_name",
    "last_checkpoint",
    "learn",
    "progress_console",
    "read_result",
    "require_memory",
    "require_run",
    "require_same_config",
    "require_small_game",
    "scale_decisions",
    "start_of",
    "starting_bot",
    "tree_of",
    "try_bots",
    "weight_answers",
    "withdraw_result",
    "write_result",
]
