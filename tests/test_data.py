import dataclasses

import numpy as np
import pytest
import tensorflow.compat.v1 as tf

from legacy_train import data, run_schedule
from tests import toy

Dataset = tf.compat.v2.data.Dataset


@pytest.fixture(params=["eager", "graph"])
def either_mode(request):
    if request.param == "eager":
        yield
    else:
        with tf.Graph().as_default():
            yield


def listed(dataset):
    return [batch.tolist() for batch in data.as_numpy(dataset)]


@pytest.mark.parametrize("seed", range(10))
def test_shards_are_disjoint_and_complete(tmp_path, seed):
    random = np.random.RandomState(seed)
    count, files, shards, size = (int(random.randint(1, most)) for most in (40, 6, 5, 6))
    for number, part in enumerate(np.split(np.arange(count), np.sort(random.randint(count, size=files - 1)))):
        with tf.io.TFRecordWriter(str(tmp_path / f"part-{number}")) as writer:
            for record in part:
                writer.write(str(record))
    options = {"shuffle_buffer": 8, "epochs": 2, "cache": tmp_path / "cache" if seed % 2 else True}
    from_files = data.Pipeline(tmp_path / "part-*", size, map_fn=tf.strings.to_number, **options)
    for pipeline in (from_files, data.Pipeline(Dataset.range(count), size, shuffle_buffer=8, epochs=2)):
        firsts = []
        for index in range(shards):
            context = tf.distribute.InputContext(shards, index)
            seen = sum(listed(pipeline.input_fn(context)), [])
            first, second = seen[: len(seen) // 2], seen[len(seen) // 2 :]
            assert sorted(first) == sorted(second)
            firsts += first
        assert sorted(firsts) == list(range(count))
        assert pipeline.steps_per_epoch(context) == -(-len(first) // size)


def test_stages_in_order(tmp_path, either_mode):
    (tmp_path / "a").write_text("1\n2 2\nskip me now\n")
    (tmp_path / "b").write_text("3 3\n4\n5\n")
    pipeline = data.Pipeline(
        [tmp_path / "a", tmp_path / "b"],
        2,
        reader=tf.data.TextLineDataset,
        epochs=None,
        map_fn=tf.compat.v2.strings.split,
        filter_fn=lambda words: tf.size(words) < 3,
        padded_shapes=True,
        padding_values="-",
        take=3,
    )
    rows = [[b"".join(row) for row in batch] for batch in listed(pipeline.input_fn())]
    assert rows == [[b"1-", b"33"], [b"22", b"4-"], [b"5", b"1"]]
    assert [dataclasses.replace(pipeline, drop_remainder=drop).steps_per_epoch() for drop in (False, True)] == [3, 2]


def test_seeded_shuffle_repeats_and_differs_each_epoch(either_mode):
    pipeline = data.Pipeline(lambda: Dataset.range(20), 20, shuffle_buffer=20, seed=3, cache=True, epochs=2)
    first, second = listed(pipeline.input_fn())
    assert first != second and listed(pipeline.input_fn()) == [first, second]


def test_pipeline_feeds_a_schedule(tmp_path):
    pipeline = data.Pipeline(lambda: Dataset.from_tensor_slices((toy.X, toy.Y)), 4, shuffle_buffer=16)
    cycles = run_schedule(toy.model(tmp_path), pipeline.input_fn, pipeline.input_fn, 3, 2, max_train_steps=50)
    assert [cycle.global_step for cycle in cycles] == [8, 12]
    with pytest.raises(ValueError, match="Give a function"):
        toy.model(tmp_path).train(data.Pipeline(Dataset.range(3), 1).input_fn, steps=1)


def test_steps_of_repeated_data(either_mode):
    finite = Dataset.range(3)
    unknown = finite.filter(lambda x: x < 2)
    for dataset, given, steps, start in [
        (finite, None, 3, [0, 1, 2, 0]),
        (finite, 3, 3, [0, 1, 2, 0]),
        (finite.repeat(), 7, 7, [0, 1, 2, 0]),
        (unknown, 2, 2, [0, 1, 0, 1]),
    ]:
        repeated = data.RepeatedData(dataset, given)
        assert (repeated.steps_per_epoch, listed(repeated.dataset.take(4))) == (steps, start)
    for dataset, given, cause in [
        (finite.repeat(), None, "infinite"),
        (unknown, None, "unknown"),
        (finite, 4, "has 3"),
        (finite, 0, "1 or more"),
        (finite.take(0), None, "empty"),
    ]:
        with pytest.raises(ValueError, match=cause):
            data.as_infinite_iterator(dataset, given)


def test_infinite_iterator_in_a_session():
    with tf.Graph().as_default(), tf.Session() as session:
        iterator, steps = data.as_infinite_iterator(Dataset.range(2))
        element = iterator.get_next()
        assert (steps, [session.run(element) for _ in range(5)]) == (2, [0, 1, 0, 1, 0])


def test_augmentation_repeats_for_a_seed_and_differs_each_epoch(either_mode):
    def draws(**options):
        jitter = lambda x, seed: tf.cast(x, tf.float64) + tf.random.stateless_uniform([], seed, dtype=tf.float64)
        return listed(data.augment(Dataset.range(4), jitter, **options).take(12))

    run = draws(seed=1, epochs=3)
    assert np.floor(run).tolist() == [0, 1, 2, 3] * 3
    assert len({round(x % 1, 9) for x in run + draws(seed=2, epochs=3)}) == 24
    assert draws(seed=1, epochs=None) == run and draws(seed=1, epochs=1, first_epoch=2) == run[8:]


@pytest.mark.parametrize("seed", [None, [1, 2]])
def test_mixup_blends_features_and_labels_alike(seed):
    features = np.random.RandomState(0).randn(6, 2, 3).astype("f")
    mixed, labels = data.mixup({"x": features}, np.eye(6, dtype="f"), 2.0, seed=seed)
    np.testing.assert_allclose(mixed["x"], np.tensordot(labels, features, 1), atol=1e-5)
    np.testing.assert_allclose(np.sum(labels, 1), 1, atol=1e-6)
    assert np.count_nonzero(labels) == 12


def test_weights_of_mixup_follow_beta():
    signs = np.tile(np.float32([1, 0]), 10000)
    weights = data.mixup(signs, signs, 0.2, seed=[3, 4])[0].numpy()[::2]
    assert (weights.mean(), weights.var()) == pytest.approx((0.5, 1 / (4 * (2 * 0.2 + 1))), rel=0.03)


def test_n_step_transitions(either_mode):
    episode = {"observation": {"at": [0, 1, 2, 3, 4]}, "action": [5, 6, 7, 8], "reward": [1, 2, 4, 8]}
    for extra, discounts in [({}, [0.125, 0.125, 0.25, 0.5]), ({"discount": [1, 1, 1, 0]}, [0.125, 0, 0, 0])]:
        episodes = Dataset.from_tensors({**episode, **extra}).repeat(2)
        batches = list(data.as_numpy(data.n_step_transitions(episodes, 3, 0.5).batch(4)))
        expected = {"observation": {"at": [0, 1, 2, 3]}, "action": [5, 6, 7, 8], "reward": [3, 6, 8, 8]}
        np.testing.assert_equal(
            batches, [{**expected, "discount": discounts, "next_observation": {"at": [3, 4, 4, 4]}}] * 2
        )


def test_batches_for_several_devices(either_mode):
    batches = data.as_numpy(Dataset.range(7).batch(4).map(lambda x: {"x": x}), devices=2)
    assert next(batches)["x"].tolist() == [[0, 1], [2, 3]]
    with pytest.raises(ValueError, match="drop_remainder"):
        next(batches)


@pytest.mark.parametrize(
    "call, error, cause",
    [
        (lambda: data.Pipeline("absent/*", 1).input_fn(), FileNotFoundError, "absent"),
        (lambda: data.Pipeline([], 1).input_fn(), ValueError, "empty list"),
        (lambda: data.Pipeline("a", 0), ValueError, "batch_size"),
        (lambda: data.Pipeline("a", 1, padding_values=1), ValueError, "padded_shapes"),
        (lambda: data.Pipeline(Dataset.range(1).repeat(), 1).steps_per_epoch(), ValueError, "never ends"),
        (lambda: data.mixup([1.0], [1]), TypeError, "one-hot"),
        (lambda: data.n_step_transitions(Dataset.range(1), 1), ValueError, "must be a dict"),
    ],
)
def test_bad_input(call, error, cause):
    with pytest.raises(error, match=cause):
        call()
