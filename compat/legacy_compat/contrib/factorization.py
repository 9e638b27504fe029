"""The k-means estimator of `tf.contrib.factorization`."""

from typing import Any

from legacy_train.estimator.canned.kmeans import KMeans


class KMeansClustering(KMeans):
    """`tf.estimator.experimental.KMeans`, whose `seed` is called `random_seed` here and defaults to 0."""

    def __init__(
        self,
        num_clusters: int,
        model_dir: Any = None,
        initial_clusters: Any = KMeans.RANDOM_INIT,
        distance_metric: str = KMeans.SQUARED_EUCLIDEAN_DISTANCE,
        random_seed: int = 0,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        super().__init__(num_clusters, model_dir, initial_clusters, distance_metric, random_seed, *args, **kwargs)
