"""An Evaluator beside one call of evaluate on the same masks, and what it keeps of each case."""

import pickle
import time

import numpy as np
from scipy import ndimage

import segviz as sv

CASES, CLASSES, SIDE, BATCH = 128, 4, 256, 8


def compare(title, reference, prediction, axes=None, **options):
    def stream():
        evaluator = sv.Evaluator("dice", axes=axes, keep=0, **options)
        for _ in range(CASES // BATCH):
            evaluator.update(reference, prediction)
        evaluator.compute()
        return evaluator

    sv.evaluate(list(reference), list(prediction), "dice", jobs=1, **options)  # for the imports
    started = time.process_time()
    evaluator = stream()
    between = time.process_time()
    repeats = CASES // BATCH
    sv.evaluate(list(reference) * repeats, list(prediction) * repeats, "dice", jobs=1, **options)
    ours, theirs = between - started, time.process_time() - between
    print(
        f"{title}: {1000 * ours / CASES:.1f} ms of processor time a case, {ours / theirs:.2f} "
        f"times evaluate; {len(pickle.dumps(evaluator)) / CASES / 1000:.1f} kB a case when pickled"
    )


if __name__ == "__main__":
    noise = np.random.default_rng(0).normal(size=(BATCH, CLASSES, SIDE, SIDE))
    logits = 100 * ndimage.gaussian_filter(noise, (0, 0, 8, 8)).astype(np.float32)
    logits[:, 0] += 5
    target = np.roll(logits.argmax(1), 2, 1)
    compare("Labels", target, logits.argmax(1), "NHW")
    compare("Logits", target, logits, values="logits")
