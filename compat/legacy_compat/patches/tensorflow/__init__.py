"""What today's TensorFlow does differently from 1.15 and 2.15."""

WITH_TENSORFLOW = {
    "boolean_features": (1, 2),
    "built_with_cuda": (1, 2),
    "data_options": (1,),
    "generator_casts": (1,),
    "old_signatures": (1,),
    "regularization_losses": (1,),
    "renamed_members": (1,),
    "resource_variables": (1,),
    "restore_rnn_names": (1, 2),
    "whole_dimensions": (1,),
    "op_creation_speed": (1, 2),
    "collector_speed": (1, 2),  # last, when all is imported
}
