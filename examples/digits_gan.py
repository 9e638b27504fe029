"""Learns to draw the digits: python examples/digits_gan.py PICTURE.png [STEPS]"""

import sys

import numpy as np
import tensorflow.compat.v1 as tf
import tf_keras as keras

from legacy_train import loops
from legacy_train.digits import data

NOISE, CODES, ZOOM = 16, 10, 5


def generator() -> keras.Model:
    hidden = [keras.layers.Dense(128, "relu") for _ in range(2)]
    return keras.Sequential([keras.Input([NOISE + CODES]), *hidden, keras.layers.Dense(64, "sigmoid")])


def critic() -> keras.Model:
    image = keras.Input([64])
    hidden = keras.layers.Dense(128, "relu")(keras.layers.Dense(128, "relu")(image))
    return keras.Model(image, [keras.layers.Dense(1)(hidden), keras.layers.Dense(CODES)(hidden)])


def pixels(is_training: bool) -> np.ndarray:
    return data.load(is_training)[0].reshape(-1, 64) / 255


def input_fn() -> tf.data.Dataset:
    return tf.data.Dataset.from_tensor_slices(pixels(True)).shuffle(2000)


def distance_to_samples(samples: np.ndarray) -> float:
    """From a held-out digit to the nearest sample, on average. It is small only if the samples cover all digits."""
    return float(np.mean([np.linalg.norm(samples - digit, axis=1).min() for digit in pixels(False)]))


def main(picture: str, steps: int) -> None:
    with loops.AdversarialTrainer(generator, critic, input_fn, noise_size=NOISE, code_classes=CODES, seed=0) as gan:
        print(f"real digits: distance {distance_to_samples(pixels(True)[:1000]):.2f}")
        print(f"step 0: distance {distance_to_samples(gan.sample(1000)):.2f}")
        for _ in range(4):
            metrics = {name: round(value, 2) for name, value in gan.train(max(1, steps // 4)).items()}
            print(f"step {gan.global_step}: distance {distance_to_samples(gan.sample(1000)):.2f}", metrics)
        samples = np.stack([gan.sample(8, code).reshape(8, 8, 8) for code in range(CODES)])
    grid = np.block([[np.pad(image, 1) for image in row] for row in samples.swapaxes(0, 1)])
    grey = np.uint8(255 - 255 * grid).repeat(ZOOM, 0).repeat(ZOOM, 1)
    tf.io.write_file(picture, tf.io.encode_png(grey[..., None]))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 4000)
