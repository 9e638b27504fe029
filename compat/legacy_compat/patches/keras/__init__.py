"""What tf-keras does differently from the Keras of the old releases."""

WITH_TENSORFLOW = {
    "argument_order": (1,),
    "batch_dot": (1,),
    "channels_first": (1,),
    "early_optimizers": (2,),
    "keras_1_calls": (1,),
    "lambda_variables": (1,),
    "layer_names": (1,),
    "layer_speed": (1, 2),
    "losses": (1,),
    "methods": (1, 2),
    "rnn_names": (1,),
    "shared_losses": (1,),
    "standalone": (1,),
    "standalone_data": (1,),
    "yaml_models": (1, 2),
}
