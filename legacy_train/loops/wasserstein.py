"""One replica's steps of a Wasserstein GAN with gradient penalty (Gulrajani et al., 2017)."""

import dataclasses
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.loops.networks import Network

Step = tuple[Any, dict[str, tf.Tensor]]


@dataclasses.dataclass
class Game:
    """Each step gives its training op and its metrics. The replicas' gradients are summed, so it divides its loss."""

    generator: Network
    critic: Network
    batch_size: int
    replicas: int
    noise_size: int
    code_classes: int
    penalty_weight: float
    code_weight: float

    def generate(self, noise: tf.Tensor, codes: tf.Tensor | None, training: bool) -> tuple[Any, list[Any]]:
        if self.code_classes:
            noise = tf.concat([noise, tf.one_hot(codes, self.code_classes)], 1)
        return self.generator(noise, training)

    def judge(self, examples: tf.Tensor, training: bool = True) -> tuple[tf.Tensor, Any, list[Any]]:
        """The scores, the code's logits, and the updates."""
        outputs, updates = self.critic(examples, training)
        if isinstance(outputs, list | tuple) != bool(self.code_classes):
            raise ValueError("The critic must return scores and the code's logits with code_classes, else only scores.")
        scores, logits = outputs if self.code_classes else (outputs, None)
        return scores, logits, updates

    def critic_step(self, real: tf.Tensor, optimizer: Any) -> Step:
        fake, codes, _ = self._draw()
        if not fake.shape.is_compatible_with(real.shape):
            raise ValueError(f"The generator's batches have the shape {fake.shape}, but the real ones {real.shape}.")
        fake, real = tf.stop_gradient(fake), tf.cast(real, fake.dtype)
        (real_scores, _, updates), (fake_scores, logits, _) = self.judge(real), self.judge(fake)
        share = tf.random.uniform([self.batch_size] + [1] * (real.shape.rank - 1), dtype=fake.dtype)
        between = real + share * (fake - real)
        slopes = tf.reshape(tf.gradients(self.judge(between)[0], between)[0], [self.batch_size, -1])
        # The small term keeps the root's gradient finite where the critic is flat.
        penalty = tf.reduce_mean(tf.square(tf.sqrt(tf.reduce_sum(tf.square(slopes), 1) + 1e-12) - 1))
        distance = tf.reduce_mean(real_scores) - tf.reduce_mean(fake_scores)
        loss = self.penalty_weight * penalty - distance + self.code_weight * self._code_loss(codes, logits)
        metrics = {"critic_loss": loss, "wasserstein_distance": distance, "gradient_penalty": penalty}
        return self._finish(self.critic, loss, optimizer, updates, metrics)

    def generator_step(self, optimizer: Any) -> Step:
        fake, codes, updates = self._draw()
        scores, logits, _ = self.judge(fake)
        code_loss = self._code_loss(codes, logits)
        loss = self.code_weight * code_loss - tf.reduce_mean(scores)
        metrics = {"generator_loss": loss, **({"code_loss": code_loss} if self.code_classes else {})}
        return self._finish(self.generator, loss, optimizer, updates, metrics)

    def _finish(self, network: Network, loss: tf.Tensor, optimizer: Any, updates: list[Any], metrics: Any) -> Step:
        # The metrics are read before any replica's update changes the weights.
        with tf.control_dependencies(list(metrics.values())):
            shared = loss / self.replicas
            return [network.step(shared, optimizer), *updates], metrics

    def _draw(self) -> tuple[tf.Tensor, Any, list[Any]]:
        codes = tf.random.uniform([self.batch_size], 0, self.code_classes, tf.int32) if self.code_classes else None
        fake, updates = self.generate(tf.random.normal([self.batch_size, self.noise_size]), codes, True)
        return fake, codes, updates

    def _code_loss(self, codes: Any, logits: Any) -> Any:
        """As in InfoGAN (Chen et al., 2016): the critic must be able to tell which code made a sample."""
        if not self.code_classes:
            return 0.0
        return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=codes, logits=logits))
