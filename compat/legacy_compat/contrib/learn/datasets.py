"""`learn.datasets.base`: small data sets in files."""

import csv
import os
import tempfile
import urllib.request
from typing import Any, NamedTuple

import numpy as np
import tensorflow.compat.v1 as tf


class Dataset(NamedTuple):
    data: Any
    target: Any


class Datasets(NamedTuple):
    train: Any
    validation: Any
    test: Any


def _load_csv(filename: str, target_dtype: Any, features_dtype: Any, target_column: int, skip: int) -> Dataset:
    with tf.io.gfile.GFile(filename) as file:
        rows = [row for row in csv.reader(file) if row][skip:]
    targets = [row.pop(target_column) for row in rows]
    return Dataset(np.array(rows, features_dtype), np.array(targets, target_dtype))


def load_csv_with_header(filename: str, target_dtype: Any, features_dtype: Any, target_column: int = -1) -> Dataset:
    return _load_csv(filename, target_dtype, features_dtype, target_column, 1)


def load_csv_without_header(filename: str, target_dtype: Any, features_dtype: Any, target_column: int = -1) -> Dataset:
    return _load_csv(filename, target_dtype, features_dtype, target_column, 0)


def maybe_download(filename: str, work_directory: str, source_url: str) -> str:
    """The path of the file, which is fetched from `source_url` if it is not there yet."""
    path = os.path.join(work_directory, filename)
    if not tf.io.gfile.exists(path):
        tf.io.gfile.makedirs(work_directory)
        with tempfile.TemporaryDirectory() as scratch:
            fetched, _ = urllib.request.urlretrieve(source_url, os.path.join(scratch, "download"))
            tf.io.gfile.copy(fetched, f"{path}.partial", overwrite=True)
        tf.io.gfile.rename(f"{path}.partial", path)
    return path
