"""What old projects ask of NumPy, SciPy and their kin. docs/old-libraries.md lists the releases to record it with."""

import io
import os
import pickle
import tempfile
import threading

import numpy as np
import pandas as pd
import scipy.misc
import tensorflow as tf
import yaml
from kit import error_of, floats, integers

ROWS = [[1, 2, 3], [4], [5, 6]]


def described(array):
    return str(array.dtype), array.shape, array.tolist()


def case_ragged_lists():
    saved = io.BytesIO()
    np.save(saved, ROWS)
    saved.seek(0)
    made = [
        np.array(ROWS),
        np.asarray([("a", [1, 2]), ("b", [3])]),
        np.random.RandomState(0).permutation(ROWS),
        np.concatenate([ROWS, ROWS]),
        np.delete(ROWS, 0),
        np.load(saved, allow_pickle=True),
        np.array([np.ones(1), 2.0], dtype=float),
    ]
    return list(map(described, made)), np.shape(ROWS), np.sum(ROWS), error_of(np.array, ROWS, dtype=float)


def case_arrays_of_tensors():
    tensors = np.array([[tf.constant(1.0), tf.constant([2.0, 3.0])]])
    return tensors.shape, tf.Session().run(list(tensors[0, ::-1]))


def promoted():
    weights = floats("w", 2) * np.sqrt(2.0)
    return [int(np.uint8(200) + 100), str(weights.dtype), str((np.float32(1) + 1.0).dtype), str([np.float32(0.5)])]


def case_promotion_in_every_thread():
    found = [promoted()]
    thread = threading.Thread(target=lambda: found.append(promoted()))
    thread.start()
    thread.join()
    with tf.Session(config=tf.ConfigProto(inter_op_parallelism_threads=2)) as session:
        calls = [tf.py_func(lambda: str(promoted()), [], tf.string) for _ in range(4)]
        return found, session.run(calls)


def case_one_element_arrays():
    loss = np.array([2.5])
    losses = np.zeros(2)
    losses[1] = loss
    return float(loss), int(loss), "%.2f" % loss, losses  # noqa: UP031


def case_numpy_arguments():
    return [
        np.array([1, 2], copy=False),
        np.reshape(np.arange(4), newshape=(2, 2)),
        np.stack(np.ones(2) * i for i in range(2)),
        np.hstack({"a": [1], "b": [2]}.values()),
        np.sum(i for i in range(4)),
        np.linspace(0, 1, 3.0),
        np.histogram([1, 2, 2], 2, normed=True)[0],
        pickle.loads(pickle.dumps(np.array))([1]),
    ]


def case_numpy_names():
    from numpy.lib.function_base import average

    array = np.arange(4).reshape(2, 2)
    array.itemset((0, 1), 7)
    array.itemset(3, 9)
    return [
        np.lib.pad([1], 1, "constant"),
        np.math.factorial(4),
        array.ptp(axis=0),
        np.arange(2, dtype="<u2").newbyteorder(),
        np.cast["int32"](2.5),
        np.alen(array),
        np.rank(array),
        np.msort(array),
        average(array),
        np.VisibleDeprecationWarning.__name__,
        [str(np.find_common_type([np.float32], [kind])) for kind in (np.float64, complex)],
        np.dtype(np.obj2sctype(float)).name,
    ]


def case_scipy_images():
    # Pillow itself now rounds bytes differently when it interpolates, so that is compared on floats.
    image = floats("image", (6, 5, 3))
    grey = image[..., 0]
    path = os.path.join(tempfile.mkdtemp(), "image.png")
    scipy.misc.imsave(path, image)
    filters = ("nearest", "bilinear", "bicubic", "lanczos")
    made = [
        scipy.misc.imread(path)[:2],
        scipy.misc.imread(path, flatten=True)[:2],
        scipy.misc.imread(path, mode="RGBA")[:2],
        *(scipy.misc.imresize(grey, (3, 4), interp, "F") for interp in filters),
        scipy.misc.imresize(image, 50, "nearest"),
        scipy.misc.imresize(grey, 0.5, mode="F"),
        scipy.misc.imresize(image.transpose(2, 0, 1), (2, 2), "nearest"),
        scipy.misc.imrotate(grey, 90, "nearest"),
        scipy.misc.imfilter(grey, "smooth")[:2],
        scipy.misc.bytescale(grey, -0.5, 0.5, 200, 100)[:2],
        scipy.misc.bytescale(np.ones((1, 2))),
        np.array(scipy.misc.toimage(grey, cmin=0, cmax=1))[:2],
        np.array(scipy.misc.toimage(grey, mode="I"))[:2],
    ]
    return list(map(described, made)), error_of(scipy.misc.toimage, np.ones((2, 2, 2)))


def case_scipy_moves():
    import scipy.sparse
    from scipy.integrate import simps
    from scipy.ndimage.interpolation import shift
    from scipy.signal import hamming
    from scipy.sparse.linalg.eigen.arpack import eigsh
    from scipy.stats import binom_test, itemfreq

    matrix = scipy.sparse.csr_matrix(np.diag([1.0, 2.0, 3.0]))
    return [
        eigsh(matrix, 1)[0],
        matrix.A,
        simps([1, 4, 9]),
        shift([1, 2], 1, order=0),
        hamming(3),
        scipy.misc.comb(4, 2),
        scipy.zeros(1),
        binom_test(2, 9),
        itemfreq([1, 1, 3]),
    ]


def case_pillow():
    from PIL import Image, ImageDraw, ImageFont

    mask = Image.fromarray(np.array([[0, 200]], np.uint8))
    font = getattr(ImageFont, "load_default_imagefont", ImageFont.load_default)()
    sizes = font.getsize("label"), ImageDraw.Draw(mask).textsize("a\nlabel", font)
    return sizes, np.array(mask.resize((4, 1))), np.array(mask.resize((1, 1), Image.ANTIALIAS))


def case_boxes_by_any_corners():
    from PIL import Image, ImageDraw

    image = Image.new("L", (4, 3))
    ImageDraw.Draw(image).rectangle([(2, 1), (1, 0)], fill=1)
    return np.array(image)


def case_images_of_floats():
    import imageio

    path = os.path.join(tempfile.mkdtemp(), "image.png")
    read_back = []
    for image in floats("image", (2, 3, 1)), floats("image", (2, 3, 3)) / 2 + 0.5:
        imageio.imwrite(path, image)
        read_back.append(np.asarray(imageio.imread(path)))
    return read_back


def case_h5py():
    import h5py

    with h5py.File(os.path.join(tempfile.mkdtemp(), "new.h5")) as file:
        file["rows"] = [1, 2]
        return file["rows"].value


def case_pandas():
    frame = pd.DataFrame({"a": [1, 2], "b": [3.0, 5.0]}, index=["x", "y"])
    frame.set_value("x", "a", 7)
    frame.ix[1, "b"] = 6
    made = [
        frame.append(frame),
        frame.append({"a": 0, "b": 1}, ignore_index=True),
        frame.append(pd.Series({"a": 0, "b": 1}, name="z")),
        frame.a.append(frame.b),
        frame.ix[:, 0:1],
        frame.reset_index().ix[0:1, 1:],
        frame.drop("a", 1),
        pd.concat([frame, frame], 1),
        frame.mad(),
        frame.assign(c="text").mean(),
        frame.assign(c="text").groupby("a").mean(),
        pd.get_dummies(["a", "b"]) - 1,
        frame.groupby([0, 0]).agg(np.mean),
        pd.read_csv(io.StringIO("a;b\n1;2\n3;4;5\n"), ";", error_bad_lines=False),
    ]
    columns = [name for name, _ in frame.iteritems()]
    shadowed = pd.DataFrame({"ix": [1]})["ix"]
    return [(list(x.index), x.as_matrix().astype(float)) for x in made], columns, frame.get_value("y", "b"), shadowed


def case_scikit_learn():
    from sklearn import cross_validation, metrics
    from sklearn.externals import joblib
    from sklearn.preprocessing import Imputer, OneHotEncoder
    from sklearn.utils.class_weight import compute_class_weight
    from sklearn.utils.linear_assignment_ import linear_assignment

    labels = np.array([0, 0, 1, 1, 1, 1])
    return [
        cross_validation.train_test_split(labels, random_state=0),
        list(cross_validation.KFold(5, n_folds=2, shuffle=True, random_state=0)),
        list(cross_validation.StratifiedKFold(labels, 2)),
        list(cross_validation.ShuffleSplit(5, 1, 0.4, random_state=0)),
        Imputer().fit_transform([[1], [np.nan], [3]]),
        OneHotEncoder(sparse=False).fit_transform([[0], [1]]),
        compute_class_weight("balanced", np.array([0, 1]), labels),
        linear_assignment(np.array([[2, 1], [1, 3]])),
        metrics.confusion_matrix(labels, labels[::-1], [1, 0]),
        metrics.jaccard_similarity_score(labels, labels[::-1]),
        metrics.jaccard_similarity_score(np.eye(2), np.ones((2, 2))),
        callable(joblib.dump),
    ]


def case_scikit_image():
    from skimage import color, draw, measure, transform

    first, second = (floats(key, (8, 8, 3)).astype(float) / 2 + 0.5 for key in "ab")
    mask = integers("mask", 2, (3, 3)).astype(bool)
    return [
        measure.compare_ssim(first, second, multichannel=True),
        measure.compare_psnr(first, second),
        measure.compare_mse(first, second),
        transform.resize(mask, (4, 4), order=1, mode="edge", anti_aliasing=False),
        transform.rescale(first, 0.5, multichannel=True).shape,
        color.rgb2gray(first[..., 0]).shape,
        color.rgb2grey(np.ones((1, 1, 4))),
        draw.circle(2, 2, 1.5),
    ]


def case_matplotlib():
    import matplotlib

    matplotlib.use("agg", warn=False)
    import matplotlib.pyplot as plt

    with matplotlib.rc_context({"pgf.preamble": ["a", "b"]}):
        plt.style.use("seaborn-whitegrid")
        has_grid = matplotlib.rcParams["axes.grid"]
    figure = plt.figure(figsize=(1, 1), dpi=10)
    heights = plt.hist([1, 2, 2], 2, normed=True)[0]
    plt.grid(b=True)
    figure.canvas.draw()
    polar = plt.figure().gca(projection="polar")
    return has_grid, heights, len(figure.canvas.tostring_rgb()), polar.name, matplotlib.cm.get_cmap("gray")(0.0)


def case_yaml_registrations():
    import re

    yaml.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"\d+e-\d+"), list("0123456789"))
    yaml.add_constructor("!twice", lambda loader, node: 2 * loader.construct_scalar(node))
    yaml.add_multi_constructor("!kind:", lambda loader, suffix, node: suffix)
    return yaml.load("lr: 1e-4\nname: !twice ab\nkind: !kind:big x")
