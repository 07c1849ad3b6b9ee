"""Train and apply each architecture on a GPU and on the CPU, and compare their speeds and mentions."""

import argparse
import json
import multiprocessing
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from threading import Barrier

import torch

import ce_models
from beam_jobs.execution.gpu_slots import Placement, assign_device
from benchmarks.gpu.pages import list_groups, read_documents
from benchmarks.gpu.training import create_process_pool, prepare_directory
from ce_models.documents import Document, Spans
from ce_models.loading.metadata import ModelMetadata
from ce_models.nn.devices import choose_device, limit_threads
from ce_models.training.batches import BatchReader
from ce_models.training.dataset import CONFIG_FILE, TRAINING, VALIDATION, TrainingConfig
from ce_models.training.preparation import PreparationRequest
from ce_models.training.trainer import train_model

_TRAINING_GROUPS = 8
_CPU_TRAINING_THREADS = 4
_WORKER_SECONDS = 4


def write_untrained_encoder(pages: Path, directory: Path) -> None:
    """Write a BERT-base with random weights, which costs as much as a pretrained one and needs no download."""
    from transformers import BertConfig, BertModel, BertTokenizer

    text = " ".join(labelled.document.text for labelled in read_documents(pages / "training.parquet", 0))
    characters = sorted(set(text) - set(" \n"))
    words = [word for word, _ in Counter(filter(str.isalpha, text.split())).most_common(20_000)]
    subwords = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *(f"##{c}" for c in characters), *words]
    vocabulary = {subword: index for index, subword in enumerate(dict.fromkeys(subwords))}
    BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(directory)
    BertModel(BertConfig(vocab_size=len(vocabulary))).save_pretrained(directory)


def measure_training(prepared: Path, directory: Path, device: str, steps: int) -> float:
    """Return tokens per second, without validation. The model is left in `directory / "model"`."""
    shutil.copytree(prepared, directory, ignore=shutil.ignore_patterns(VALIDATION))
    config = TrainingConfig.load(directory)
    replace(config, schedule=replace(config.schedule, steps=steps)).save(directory / CONFIG_FILE)
    with limit_threads(_CPU_TRAINING_THREADS):
        train_model(
            directory, directory / "model", device=choose_device(device), max_seconds=1e6, report=lambda _: None
        )
    stage = ModelMetadata.load(directory / "model").origin["training"][0]
    batches = BatchReader(directory / TRAINING, config.schedule)
    return stage["step"] * batches.token_count / len(batches) / stage["seconds"]


def measure_inference(model_name: str | Path, documents: Sequence[Document], device: str) -> tuple[float, Spans]:
    """Return words per second with one CPU thread, as in a worker, and the spans."""
    model = ce_models.load(model_name, device=device)
    with limit_threads(1):
        model.find_spans(documents if device != "cpu" else documents[:1])
        start_time = time.perf_counter()
        spans = model.find_spans(documents)
    return sum(len(document.text.split()) for document in documents) / (time.perf_counter() - start_time), spans


def compare_inference(model_name: str | Path, documents: Sequence[Document], cpu_count: int, device: str) -> dict:
    """Compare speeds, and the mentions of the first `cpu_count` documents, which are all that the CPU reads."""
    gpu_speed, gpu_spans = measure_inference(model_name, documents, device)
    cpu_speed, cpu_spans = measure_inference(model_name, documents[:cpu_count], "cpu")
    gpu_scores, cpu_scores = (
        dict(zip(zip(spans.document, spans.start, spans.end, strict=True), spans.score.tolist(), strict=True))
        for spans in (gpu_spans[gpu_spans.document < cpu_count], cpu_spans)
    )
    common = gpu_scores.keys() & cpu_scores.keys()
    return {
        "gpu_words_per_second": round(gpu_speed),
        "cpu_words_per_second": round(cpu_speed),
        "cpu_mentions": len(cpu_scores),
        "differing_mentions": len(gpu_scores.keys() ^ cpu_scores.keys()),
        "max_score_difference": max((abs(gpu_scores[key] - cpu_scores[key]) for key in common), default=None),
    }


def run_worker(model_name: str | Path, documents: Sequence[Document], placement: Placement, barrier: Barrier) -> tuple:
    """Return the worker's device, its words per second while all workers run, and its GPU memory in MB."""
    device = assign_device(placement)
    model, word_count = ce_models.load(model_name, device=device), sum(len(item.text.split()) for item in documents)
    torch.set_num_threads(1)
    model.find_spans(documents)
    barrier.wait()
    start_time, pass_count = time.perf_counter(), 0
    while (seconds := time.perf_counter() - start_time) < _WORKER_SECONDS:
        model.find_spans(documents)
        pass_count += 1
    return device, pass_count * word_count / seconds, torch.cuda.max_memory_reserved() >> 20 if device != "cpu" else 0


def measure_workers(model_name: str | Path, documents: Sequence[Document], placement: Placement) -> dict:
    count = placement.workers_per_gpu
    with multiprocessing.get_context("spawn").Manager() as manager, create_process_pool(count) as pool:
        barrier = manager.Barrier(count, timeout=120)
        futures = [pool.submit(run_worker, model_name, documents, placement, barrier) for _ in range(count)]
        devices, speeds, memory_sizes = zip(*(future.result() for future in futures), strict=True)
    return {"workers": Counter(devices), "total_words_per_second": round(sum(speeds)), "worker_mb": max(memory_sizes)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="the output directory of benchmarks.gpu.export")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--workers", type=int, default=8, help="the processes that share the GPU in the last columns")
    parser.add_argument("--only", nargs="*", help="the names of the rows to measure")
    parser.add_argument("--scale", type=float, default=1, help="a factor for the numbers of steps and documents")
    arguments = parser.parse_args()
    test_pages = arguments.pages / "test.parquet"
    documents = [
        labelled.document for group in list_groups(test_pages, 2) for labelled in read_documents(test_pages, group)
    ]

    def scale(count: int) -> int:
        return max(round(count * arguments.scale), 1)

    with tempfile.TemporaryDirectory() as temporary_directory:
        root, weak = Path(temporary_directory), PreparationRequest(has_weak_labels=True)
        # Architecture, request, steps on the GPU and on the CPU, and documents on the CPU.
        setups = {
            "fast": ("fast", weak, 600, 100, 100),
            "pointer-generator": ("pointer-generator", weak, 800, 30, 20),
            "span-ranker": ("span-ranker", weak, 600, 40, 20),
            "encoder": ("span-ranker", replace(weak, encoder=str(root / "bert")), 400, 4, 2),
        }
        for name in arguments.only or setups:
            architecture, request, gpu_steps, cpu_steps, cpu_documents = setups[name]
            if request.encoder:
                write_untrained_encoder(arguments.pages, root / "bert")
            prepare_directory(architecture, request, arguments.pages, (scale(_TRAINING_GROUPS), 1), root / name)
            row: dict[str, object] = {"model": name}
            for side, device, steps in (("gpu", arguments.device, gpu_steps), ("cpu", "cpu", cpu_steps)):
                speed = measure_training(root / name, root / f"{name}-{side}", device, scale(steps))
                row[f"{side}_training_tokens_per_second"] = round(speed)
            model_name = "default" if name == "fast" else root / f"{name}-gpu" / "model"
            torch.cuda.empty_cache()
            row |= compare_inference(model_name, documents[: scale(100)], scale(cpu_documents), arguments.device)
            placement = Placement(arguments.device, scale(arguments.workers), root / "slots")
            print(json.dumps(row | measure_workers(model_name, documents[: scale(50)], placement)), flush=True)


if __name__ == "__main__":
    main()
