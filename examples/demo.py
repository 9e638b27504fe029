"""Trains on handwritten digits, fine-tunes a new last layer by warm start, exports, and predicts from the export."""

import os
import subprocess
import sys
from pathlib import Path

OUTPUT = Path(sys.argv[1] if len(sys.argv) > 1 else "demo-output")


def train(title: str, *flags: str) -> None:
    print(f"\n== {title}\n$ legacy-train train {' '.join(flags)}", flush=True)
    subprocess.run([sys.executable, "-m", "legacy_train", "train", *flags], check=True)


def predict_from(export: Path) -> None:
    import tensorflow as tf

    from legacy_train.digits import data

    images, labels = data.load(is_training=False)
    files = [tf.io.encode_png(image.round().astype("uint8")) for image in images]
    model = tf.saved_model.load(str(export))
    classes = model.signatures["serving_default"](image_bytes=tf.stack(files))["classes"].numpy()
    print("labels:   ", *labels[:20], "\npredicted:", *classes[:20])
    print(f"{(classes == labels).sum()} of {len(labels)} held-out images are right")


if __name__ == "__main__":
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    train("Train a ResNet for 25 epochs, as [10, 10, 5]", f"--model_dir={OUTPUT / 'model'}", "--clean")
    train(
        "Fine-tune a new last layer from it, and export",
        f"--model_dir={OUTPUT / 'fine-tuned'}",
        "--clean",
        f"--pretrained_model_checkpoint_path={OUTPUT / 'model'}",
        "--fine_tune",
        "--train_epochs=3",
        f"--export_dir={OUTPUT / 'export'}",
        "--image_bytes_as_serving_input",
    )
    print("\n== Predict from the export, given PNG files", flush=True)
    predict_from(max((OUTPUT / "export").glob("[0-9]*")))
