"""What tf-keras does differently from the Keras of the old releases."""

WITH_TENSORFLOW = {
    "argument_order": (1,),
    "lambda_variables": (1,),
    "layer_names": (1,),
    "layer_speed": (1, 2),
    "losses": (1,),
    "methods": (1,),
    "rnn_names": (1,),
}
