"""tf-slim's divisive normalisation, with the gradient that tf-slim names but never registers."""

import tensorflow.compat.v1 as tf
from tf_slim.layers.layers import GDN, gdn

__all__ = ["GDN", "gdn"]

tf.RegisterGradient("GDNLowerBound")(GDN._lower_bound_grad)
