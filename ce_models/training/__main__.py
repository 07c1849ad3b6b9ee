"""The trainer's command line: `python -m ce_models.training TRAINING_DIRECTORY MODEL_DIRECTORY`."""

import argparse
import sys
from pathlib import Path

import torch

from ce_models.errors import ModelError
from ce_models.nn.devices import choose_device
from ce_models.training.events import ErrorEvent, TrainerEvent, encode_event
from ce_models.training.parent_watchdog import exit_when_stdin_closes
from ce_models.training.trainer import print_event, train_model


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m ce_models.training", description="Train a model on prepared data.")
    parser.add_argument("training_directory", type=Path, help="the prepared data; checkpoints are written there")
    parser.add_argument("model_directory", type=Path, help="the output directory")
    parser.add_argument("--max-minutes", type=float, default=24 * 60, help="the time budget (default: 24 hours)")
    parser.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N")
    parser.add_argument(
        "--supervised", action="store_true", help="write events to stdout as JSON Lines, and exit when stdin closes"
    )
    arguments = parser.parse_args()
    if arguments.supervised:
        exit_when_stdin_closes()
    report = _print_json_event if arguments.supervised else print_event
    try:
        train_model(
            arguments.training_directory,
            arguments.model_directory,
            device=choose_device(arguments.device),
            max_seconds=60 * arguments.max_minutes,
            report=report,
        )
    except torch.OutOfMemoryError:
        message = "The GPU ran out of memory in training. Reduce batch_size or batch_tokens with --set."
        report(ErrorEvent.from_exception(ModelError(message)))
        sys.exit(1)
    except ModelError as error:
        report(ErrorEvent.from_exception(error))
        sys.exit(1)


def _print_json_event(event: TrainerEvent) -> None:
    print(encode_event(event), flush=True)


if __name__ == "__main__":
    main()
