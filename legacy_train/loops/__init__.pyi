from .adversarial import AdversarialTrainer as AdversarialTrainer
from .keras_fit import KerasFit as KerasFit
from .keras_fit import fit_keras as fit_keras
from .lazy_adam import LazyAdam as LazyAdam
from .predictions import Prediction as Prediction
from .predictions import compute_predictions as compute_predictions
